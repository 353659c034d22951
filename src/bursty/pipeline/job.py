"""The frame of every rule's script: a log file, and errors that a user can read."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike, atomic_write

NOTE_PREFIX = "bursty: "


def _terminal_handler(subject: str = "") -> logging.Handler:
    """Writes notes in the form by which bursty.pipeline.launch tells them from Snakemake's."""
    handler = logging.StreamHandler()
    prefix = f"{NOTE_PREFIX}{subject}: " if subject else NOTE_PREFIX
    handler.setFormatter(logging.Formatter("%(prefix)s%(message)s", defaults={"prefix": prefix}))
    # Every fold of a job may have the same thing to say.
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        before = len(said)
        said.add(record.getMessage())
        return len(said) > before

    handler.addFilter(is_new)
    return handler


def notes_to_terminal() -> None:
    """For Snakemake's own process, which fetches the corpora."""
    log = logging.getLogger("bursty")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [_terminal_handler()], False


@contextmanager
def job(snakemake: Any, show_notes: bool = False, show_warnings: bool = True) -> Iterator[None]:
    """Send notes to the rule's log, and warnings and errors to the terminal as well."""
    log = logging.getLogger("bursty")
    log.setLevel(logging.INFO)
    log.addHandler(
        logging.FileHandler(snakemake.log[0], "w", encoding="utf-8", errors="backslashreplace")
    )
    terminal = _terminal_handler(", ".join(snakemake.wildcards))
    terminal.setLevel(
        logging.INFO if show_notes else logging.WARNING if show_warnings else logging.ERROR
    )
    log.addHandler(terminal)
    try:
        yield
    except (BurstyError, OSError) as error:
        log.error("error: %s", error)
        raise SystemExit(1) from None
    except MemoryError:
        log.error("error: %s ran out of memory; use fewer cores or less text", snakemake.rule)
        raise SystemExit(1) from None
    except Exception as error:
        log.exception("error: %s failed with %r; see %s", snakemake.rule, error, snakemake.log[0])
        raise SystemExit(1) from None


def write_json(value: Any, path: PathLike) -> None:
    with atomic_write(path) as stream:
        stream.write(json.dumps(value, indent=1).encode() + b"\n")
