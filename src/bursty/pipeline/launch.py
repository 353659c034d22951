"""Running the shipped workflow for someone who has no wish to learn Snakemake."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, BinaryIO

import psutil

from bursty.pipeline import events
from bursty.pipeline.job import CorpusNeedsSetting
from bursty.pipeline.progress import Progress
from bursty.runtime.errors import BurstyError, Remedy
from bursty.runtime.parallel import thread_count


def launch(
    folder: Path, config: Mapping[str, Any], targets: Sequence[str] = (), cores: int | None = None
) -> None:
    """Make `targets` in `folder`, which the caller has `locked`.

    Progress and our own notes are shown. All else goes to results/logs/run.log.
    """
    request = {
        "folder": str(folder.resolve()),
        "config": config,
        "targets": targets,
        "cores": cores or thread_count(),
    }
    log_path = folder / "results" / "logs" / "run.log"
    log_path.parent.mkdir(parents=True, exist_ok=True)
    with (
        log_path.open("wb", buffering=0) as full_log,
        subprocess.Popen(
            # -P: a file in the user's folder must not stand in for a module of the same name.
            [sys.executable, "-P", "-m", "bursty.pipeline.runner"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=full_log,
            env=os.environ | {events.LAUNCHER: str(os.getpid())},
        ) as process,
    ):
        assert process.stdin and process.stdout
        try:
            with process.stdin:
                process.stdin.write(json.dumps(request).encode())
            error = _follow(_events(process.stdout, full_log), log_path)
        except BaseException:
            _stop(process.pid)
            raise
    if process.returncode:
        raise error or BurstyError(f"the workflow was stopped; see {log_path}")


def _events(output: Iterable[bytes], full_log: BinaryIO) -> Iterator[dict[str, Any]]:
    for line in output:
        if event := events.received(line):
            yield event
        elif line.strip():
            full_log.write(line)


def _follow(happenings: Iterable[dict[str, Any]], log_path: Path) -> BurstyError | None:
    """Show notes and progress. The result is the first error."""
    errors: list[BurstyError] = []
    said = set()
    with closing(Progress()) as progress:
        for event in happenings:
            match event:
                case {"kind": "note", "message": message} if message not in said:
                    said.add(message)
                    progress.say(message)
                case {"kind": "planned", "total": total}:
                    progress.say(f"running {total} steps, logged in {log_path}")
                    progress.plan(total)
                case {"kind": "started", "job": job, "name": name}:
                    progress.start(job, name)
                case {"kind": "finished", "job": job}:
                    progress.finish(job)
                case {"kind": "needs", "corpus": corpus, "problem": problem, "remedies": remedies}:
                    given = (Remedy(*remedy) for remedy in remedies)
                    errors.append(CorpusNeedsSetting(corpus, problem, *given))
                case {"kind": "error", "message": message}:
                    errors.append(BurstyError(message))
                case {"kind": "failure", "message": message}:
                    errors.append(BurstyError(f"the workflow failed; see {log_path}. {message}"))
    return errors[0] if errors else None


def _stop(pid: int) -> None:
    """End Snakemake and its jobs. Asked politely, it would wait for them."""
    with suppress(psutil.NoSuchProcess):
        runner = psutil.Process(pid)
        runner.suspend()  # so that it starts no further job
        kill_descendants(runner)
        runner.kill()


def kill_descendants(parent: psutil.Process) -> None:
    for process in parent.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.kill()
