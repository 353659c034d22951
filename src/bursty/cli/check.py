"""`bursty check`."""

import argparse
from pathlib import Path

from bursty.cli.options import Commands, add_command


def add_commands(commands: Commands) -> None:
    summary = "fail if a study breaks a claim, or a number has moved from a reference"
    example = "bursty check study --against reference"
    parser = add_command(commands, "check", _run, summary, example)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a study, or its tables")
    parser.add_argument(
        "--against", type=Path, metavar="REFERENCE_DIR", help="an earlier study, or its tables"
    )
    parser.add_argument(
        "--configfile",
        type=Path,
        metavar="YAML",
        help="with `claims` and `tolerances` (default: those that the study was run with)",
    )


def _run(options: argparse.Namespace) -> int:
    from bursty.pipeline.config import read_sections
    from bursty.pipeline.location import ROOT
    from bursty.pipeline.reference import check

    settings = read_sections(ROOT, options.configfile)
    outcome = check(options.folder, options.against, settings)
    print(outcome)
    return int(bool(outcome.faults))
