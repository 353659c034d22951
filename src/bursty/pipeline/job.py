"""The frame of every rule's script: a log file, and errors that a user can read."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bursty.errors import BurstyError
from bursty.outputs import PathLike, atomic_write

NOTE_PREFIX = "bursty: "


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Send notes to the rule's log, and warnings and errors to the terminal as well."""
    log = logging.getLogger("bursty")
    log.setLevel(logging.INFO)
    log.addHandler(logging.FileHandler(snakemake.log[0], "w", encoding="utf-8"))
    subject = ", ".join(snakemake.wildcards)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    terminal.setFormatter(
        logging.Formatter(
            NOTE_PREFIX + "%(subject)s%(message)s",
            defaults={"subject": f"{subject}: " if subject else ""},
        )
    )
    log.addHandler(terminal)
    try:
        yield
    except (BurstyError, OSError) as error:
        log.error("error: %s", error)
        raise SystemExit(1) from None
    except Exception:
        log.exception("error: %s failed", snakemake.rule)
        raise SystemExit(1) from None


def write_json(value: Any, path: PathLike) -> None:
    with atomic_write(path) as stream:
        stream.write(json.dumps(value, indent=1).encode() + b"\n")
