"""Running the shipped workflow for someone who has no wish to learn Snakemake."""

import logging
import re
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from tqdm import tqdm

from bursty.pipeline.config import load_config
from bursty.pipeline.job import NOTE_PREFIX, write_json
from bursty.pipeline.location import ROOT, SNAKEFILE
from bursty.runtime.errors import BurstyError
from bursty.runtime.parallel import thread_count

_PROGRESS = re.compile(r"(\d+) of (\d+) steps \(")
_TOTAL = re.compile(r"total +(\d+)$")
_ERROR = re.compile(rf"{NOTE_PREFIX}(?:.+?: )?error: (.*)", re.DOTALL)
_LINES_SHOWN = 12

log = logging.getLogger("bursty")


def launch(
    folder: Path, config: Mapping[str, Any], targets: Sequence[str] = (), cores: int | None = None
) -> None:
    """Make `targets` in `folder`, showing progress and our own notes but not Snakemake's."""
    load_config(ROOT, config)
    config_file = folder.resolve() / ".snakemake" / "bursty-config.json"
    write_json(config, config_file)
    options = {
        "snakefile": SNAKEFILE,
        "directory": folder.resolve(),
        "configfile": config_file,
        "workflow-profile": ROOT / "profiles" / "default",
        "cores": cores or thread_count(),
    }
    # -P: a file in the user's folder must not stand in for a module of the same name.
    command = [sys.executable, "-P", "-m", "snakemake", "--nocolor", *targets]
    command += [f"--{name}={value}" for name, value in options.items()]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        try:
            failure = _follow(process.stdout or ())
        except BaseException:
            _stop(process.pid)
            raise
    if process.returncode:
        raise BurstyError(failure)


def _follow(output: Iterable[str]) -> str:
    """Pass on notes and progress. The result is what to say if the run has failed."""
    errors: list[str] = []
    last: deque[str] = deque(maxlen=_LINES_SHOWN)
    in_error = announced = False
    with tqdm(unit="step", disable=None, leave=False, delay=1) as bar:
        for line in map(str.rstrip, output):
            last.append(line)
            if error := _ERROR.match(line):
                errors.append(error[1])
            elif in_error and re.match(r"  \S", line):
                errors[-1] += f"\n{line}"
                continue
            elif line.startswith(NOTE_PREFIX):
                bar.clear()
                log.info("%s", line.removeprefix(NOTE_PREFIX))
            elif (total := _TOTAL.match(line)) and not announced:
                announced, bar.total = True, int(total[1])
                log.info("running %d steps; if stopped, the same command goes on", bar.total)
            elif progress := _PROGRESS.match(line):
                bar.total = int(progress[2])
                bar.update(int(progress[1]) - bar.n)
            elif line.startswith("LockException"):
                errors.append("another run is using the output folder; wait, or choose another")
            in_error = error is not None
    return errors[0] if errors else "the workflow failed:\n" + "\n".join(last)


def _stop(pid: int) -> None:
    """End Snakemake and its jobs. Asked politely, it would wait for them."""
    with suppress(psutil.NoSuchProcess):
        snakemake = psutil.Process(pid)
        for process in [snakemake, *snakemake.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
