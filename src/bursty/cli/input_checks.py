"""Slips in what a command is given to read, which would otherwise pass without a word."""

import argparse
import os
from collections.abc import Sequence

from bursty.cli.options import reading
from bursty.records.document import Reading
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import is_same_file

_STANDARD_OUTPUT = 1


def refuse_reading_options(options: argparse.Namespace, needed: str) -> None:
    """For a command that reads text only when it is given `needed`."""
    if reading(options) != Reading():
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


def check_destination(options: argparse.Namespace, paths: Sequence[str]) -> None:
    """For a command that streams its answers to `-o`, or else to standard output."""
    if options.output is not None:
        from bursty.records.writers import check_records_output

        if options.json:
            raise BurstyError("--json is for printing; with -o, name a file that ends in .jsonl")
        return check_records_output(options.output, [*paths, options.model])
    # It would read what it has printed, without end.
    for path in paths:
        if is_same_file(path, _STANDARD_OUTPUT):
            raise BurstyError(f"{path}: is both an input and the output; print to another file")
