"""Slips in what a command is given to read, which would otherwise pass without a word."""

import argparse
import os
from collections.abc import Sequence

from bursty.runtime.errors import BurstyError


def refuse_reading_options(options: argparse.Namespace, needed: str) -> None:
    """For a command that reads text only when it is given `needed`."""
    if options.text_column or options.label_column or options.encoding != "utf-8":
        raise BurstyError(f"the reading options need {needed}; give it, or leave them out")


def check_inputs(*paths: str | None) -> None:
    """Find a missing file now, not after reading the others."""
    if paths.count("-") > 1:
        raise BurstyError("standard input can be read only once; give files for the rest")
    for path in paths:
        if path == "":
            raise BurstyError("the name of an input is empty; give a file, or leave the option out")
        if path not in (None, "-"):
            os.stat(str(path))


def check_native_model(path: str) -> None:
    from bursty.runtime import storage

    if not storage.is_native(path):
        raise BurstyError(
            f"{path}: is not a model of this command, or is damaged at byte 0; "
            "the model comes before the text"
        )


def check_model_file(path: str) -> None:
    """A model's first bytes are read to tell its format, and a pipe cannot give them twice."""
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise BurstyError(f"{path}: a model must be a file, not a pipe or a folder; give its name")


def refuse_printing_into(paths: Sequence[str]) -> None:
    """A command that streams would read what it has printed, without end."""
    for path in paths:
        given = "/dev/stdin" if path == "-" else path
        files = os.path.isfile(given) and os.path.isfile("/dev/stdout")
        if files and os.path.samefile(given, "/dev/stdout"):
            raise BurstyError(f"{path}: is both an input and the output; print to another file")
