"""The process that `launch` starts. It drives Snakemake's API, which reads no profile."""

import json
import logging
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

import psutil
from snakemake.api import SnakemakeApi
from snakemake.logging import logger
from snakemake.scheduling.greedy import SchedulerSettings
from snakemake.settings import types as settings

from bursty.pipeline import events
from bursty.pipeline.launch import kill_descendants
from bursty.pipeline.location import SNAKEFILE


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        match vars(record):
            case {"event": "run_info", "stats": {"total": total}}:
                events.send("planned", total=total)
            case {"event": "job_info", "jobid": job, "rule_name": rule, "wildcards": wildcards}:
                events.send("started", job=job, name=" ".join([rule, *wildcards.values()]))
            case {"event": "job_finished", "job_id": job}:
                events.send("finished", job=job)


def _execute(request: dict[str, Any]) -> None:
    with SnakemakeApi(settings.OutputSettings(nocolor=True, enable_file_logging=False)) as api:
        logger.addHandler(_Progress())
        try:
            workflow = api.workflow(
                settings.ResourceSettings(cores=request["cores"]),
                settings.ConfigSettings(config=request["config"]),
                # Otherwise Snakemake needs a writable cache in the home folder.
                settings.StorageSettings(
                    shared_fs_usage=settings.SharedFSUsage.all()
                    - {settings.SharedFSUsage.SOURCE_CACHE}
                ),
                snakefile=SNAKEFILE,
                workdir=Path(request["folder"]),
            )
            # As in profiles/default.
            wanted = settings.DAGSettings(targets=request["targets"], force_incomplete=True)
            workflow.dag(wanted).execute_workflow(
                execution_settings=settings.ExecutionSettings(lock=False),
                scheduling_settings=settings.SchedulingSettings(scheduler="greedy"),
                scheduler_settings=SchedulerSettings(),
            )
        except Exception as error:
            api.print_exception(error)
            events.send("failure", message=str(error))
            raise SystemExit(1) from None


def _end_with_launcher() -> None:
    """A launcher that is killed gives up the folder's lock, so nothing may go on writing."""
    psutil.Process(int(os.environ[events.LAUNCHER])).wait()
    kill_descendants(psutil.Process())
    os._exit(1)


def main() -> None:
    # Ctrl-C is the launcher's to handle. Snakemake would wait for the running jobs.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    request = json.load(sys.stdin)
    os.environ["PWD"] = os.getcwd()  # for `typed_in`; only a shell keeps it true
    threading.Thread(target=_end_with_launcher, daemon=True).start()
    _execute(request)


if __name__ == "__main__":
    main()
