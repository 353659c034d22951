"""Getting one file: from an address, or from the package index."""

import hashlib
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from bursty.runtime.errors import BurstyError
from bursty.runtime.streams import open_binary

CONNECT_SECONDS, READ_SECONDS, PIP_SECONDS = 4, 15, 900
PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.5, 60
_ATTEMPTS = stop_after_attempt(3)
_HEADERS = {"Accept-Encoding": "gzip"}


class TransferFailed(BurstyError):
    """No whole file arrived. The message is the same from one run to the next."""


class SourceDown(TransferFailed):
    """Asking this host, or asking for this wheel, again in the same run would only waste time."""


class _Transient(TransferFailed):
    """Worth another try, after `pause` seconds."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


def _wait(state: Any) -> float:
    return float(max(state.outcome.exception().pause, PAUSE_SECONDS * state.attempt_number))


# urllib3's own retries end once the headers have come, and so miss a transfer that breaks.
@retry(retry=retry_if_exception_type(_Transient), stop=_ATTEMPTS, wait=_wait, reraise=True)
def download(url: str, target: Path, sha256: str | None) -> None:
    """Write what `url` serves to `target`. `sha256` is that of the file, if it is known."""
    import requests
    from tqdm import tqdm
    from urllib3 import Retry, exceptions

    host, timeout = urlsplit(url).hostname, (CONNECT_SECONDS, READ_SECONDS)
    try:
        with requests.get(url, headers=_HEADERS, timeout=timeout, stream=True) as answer:
            refusal = f"{host} answered with HTTP status {answer.status_code}"
            if answer.status_code >= 500 or answer.status_code == 429:
                pause = Retry(retry_after_max=LONGEST_PAUSE_SECONDS).get_retry_after(answer.raw)
                raise _Transient(refusal, pause or 0)
            if not answer.ok:
                raise TransferFailed(refusal)
            bar = tqdm.wrapattr(answer.raw, "read", answer.raw.length_remaining, disable=None)
            with bar as body, open(target, "wb") as file:
                shutil.copyfileobj(body, file)
    except exceptions.InvalidHeader:
        raise _Transient(refusal) from None
    except requests.exceptions.SSLError:
        raise TransferFailed(f"{host} could not be reached securely") from None
    except (requests.ReadTimeout, exceptions.ReadTimeoutError):
        raise _Transient(f"{host} did not answer in time") from None
    except (requests.RequestException, exceptions.HTTPError) as error:
        # requests has one exception for a host that hangs up and for one that is not there.
        if any(isinstance(cause, exceptions.MaxRetryError) for cause in error.args):
            raise SourceDown(f"{host} could not be reached") from None
        raise _Transient(f"{host} broke off the transfer") from None
    # Hosts give this header both to a file that they compress and to a .gz sent as it is.
    encoding = answer.headers.get("Content-Encoding", "").lower()
    if "gzip" in encoding and file_digest(target) != sha256:
        with open_binary(target.replace(f"{target}.gz")) as content, open(target, "wb") as file:
            shutil.copyfileobj(content, file)


def download_wheel(requirement: str, folder: Path) -> None:
    """Fetch a wheel with pip, which knows the user's index and proxy. Nothing is installed."""
    if find_spec("pip") is None:
        raise SourceDown("this Python has no pip (`python -m ensurepip` adds it)")
    command = [
        *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"),
        *("--ignore-requires-python", "--disable-pip-version-check", "--no-input", "--retries=1"),
        *(f"--timeout={CONNECT_SECONDS * 2}", "--dest", str(folder), "--", requirement),
    ]
    # pip draws its progress bar on standard output, which is for results.
    bar = sys.stderr if sys.stderr.isatty() else subprocess.DEVNULL
    try:
        subprocess.run(command, stdout=bar, stderr=subprocess.PIPE, timeout=PIP_SECONDS, check=True)
    except subprocess.SubprocessError:
        raise SourceDown(f"pip could not download {requirement}") from None


def file_digest(path: Path) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
