"""Getting one file: from an address, or from the package index."""

import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

from bursty.runtime.errors import BurstyError

CONNECT_SECONDS = 4.0
READ_SECONDS = 15.0
RETRY_PAUSES = (0.5, 1.0)
PIP_SECONDS = 900


class TransferFailed(BurstyError):
    """No whole file arrived. The message is the same from one run to the next."""


class HostDown(TransferFailed):
    """No connection could be made, so the host's other files need not be tried."""


def download(url: str, target: Path) -> None:
    """Write what `url` serves to `target`. Only failures that may pass are tried again."""
    import pooch
    import requests

    host = urlsplit(url).hostname
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(), chunk_size=1 << 16, timeout=(CONNECT_SECONDS, READ_SECONDS)
    )
    for pause in (*RETRY_PAUSES, None):
        try:
            downloader(url, str(target), None)
            return
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else 0
            reason, passing = f"answered with HTTP status {status}", status >= 500 or status == 429
        except requests.exceptions.ChunkedEncodingError:
            reason, passing = "broke off the transfer", True
        except requests.ConnectTimeout:
            raise HostDown(f"{host} could not be reached") from None
        except requests.Timeout:
            reason, passing = "did not answer in time", False
        except requests.exceptions.SSLError:
            reason, passing = "could not be reached securely", False
        except requests.RequestException as error:
            # requests has one exception for a host that hangs up and for one that is not there.
            reason, passing = "broke off the transfer", "Connection aborted" in str(error)
            if "Max retries exceeded" in str(error):
                raise HostDown(f"{host} could not be reached") from None
        if pause is None or not passing:
            raise TransferFailed(f"{host} {reason}")
        time.sleep(pause)


def download_wheel(requirement: str, folder: Path) -> Path:
    """Fetch a wheel with pip, which knows the user's index and proxy. Nothing is installed."""
    command = [
        *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"),
        *("--ignore-requires-python", "--disable-pip-version-check", "--no-input"),
        *("--retries", "1", "--timeout", f"{CONNECT_SECONDS * 2:g}", "--dest", str(folder)),
        *("--", requirement),
    ]
    # pip draws its progress bar on standard output, which is for results.
    progress = sys.stderr if sys.stderr.isatty() else subprocess.DEVNULL
    try:
        result = subprocess.run(
            command, stdout=progress, stderr=subprocess.PIPE, timeout=PIP_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise TransferFailed(f"pip took too long to download {requirement}") from None
    if b"No module named pip" in result.stderr:
        raise TransferFailed("this Python has no pip (`python -m ensurepip` adds it)")
    wheels = list(folder.glob("*.whl"))
    if result.returncode or len(wheels) != 1:
        raise TransferFailed(f"pip could not download {requirement}")
    return wheels[0]
