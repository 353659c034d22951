"""The frame of every rule's script: a log file, and errors that a user can read."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bursty.pipeline import events
from bursty.runtime.errors import BurstyError, NeedsSetting, Remedy
from bursty.runtime.outputs import PathLike, atomic_write

_CONFIG_KEYS = {"tokenizer": "corpora.{}.protocol.tokenizer", "adaptive": "adaptive.enabled"}


class CorpusNeedsSetting(NeedsSetting):
    """Spells its remedies as keys of the config."""

    def __init__(self, corpus: str, problem: str, *remedies: Remedy) -> None:
        super().__init__(problem, *remedies)
        self.corpus = corpus

    def __str__(self) -> str:
        return self.message(self._as_key)

    def _as_key(self, remedy: Remedy) -> str:
        key = _CONFIG_KEYS.get(remedy.setting, f"corpora.{{}}.{remedy.setting}")
        return f"`{key.format(self.corpus)}: {json.dumps(remedy.value)}` in the config"


class _Notes(logging.StreamHandler):  # type: ignore[type-arg]
    """Writes to standard error, and tells the launcher. Errors are events of their own."""

    def __init__(self, subject: str) -> None:
        super().__init__()
        self._subject = f"{subject}: " if subject else ""

    def format(self, record: logging.LogRecord) -> str:
        return f"bursty: {self._subject}{super().format(record)}"

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        if record.levelno < logging.ERROR:
            events.send("note", message=self._subject + record.getMessage())


def _terminal_handler(subject: str = "") -> logging.Handler:
    handler = _Notes(subject)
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
    except Exception as error:
        if isinstance(error, NeedsSetting):
            corpus = snakemake.wildcards.get("corpus", "NAME")
            events.send("needs", corpus=corpus, problem=error.problem, remedies=error.remedies)
            message = str(CorpusNeedsSetting(corpus, error.problem, *error.remedies))
        elif isinstance(error, BurstyError | OSError):
            message = str(error)
        elif isinstance(error, MemoryError):
            message = f"{snakemake.rule} ran out of memory; use fewer cores or less text"
        else:
            message = f"{snakemake.rule} failed with {error!r}; see {snakemake.log[0]}"
        expected = isinstance(error, BurstyError | OSError | MemoryError)
        log.error("error: %s", message, exc_info=not expected)
        events.send("error", message=message)
        raise SystemExit(1) from None


def write_json(value: Any, path: PathLike) -> None:
    with atomic_write(path) as stream:
        stream.write(json.dumps(value, indent=1).encode() + b"\n")
