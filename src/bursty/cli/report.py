"""`bursty report`."""

import argparse
from pathlib import Path

from bursty.cli.options import Commands, add_command
from bursty.report.layout import VENUES, Layout
from bursty.runtime.errors import log


def add_commands(commands: Commands) -> None:
    summary = "redraw a study's figures, LaTeX tables and report from its CSV tables"
    example = "bursty report study --style acl --methods svm dcm --names svm=SVM dcm=DCM"
    parser = add_command(commands, "report", _run, summary, example)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a study, or its tables")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="(default: beside the tables)"
    )
    parser.add_argument("--style", choices=list(VENUES), help="a venue's widths and font")
    parser.add_argument(
        "--matplotlib-style", metavar="STYLE", help="a .mplstyle file, or one of Matplotlib's"
    )
    parser.add_argument(
        "--one-column", action="store_true", default=None, help="stack each figure's panels"
    )
    for flag in "--methods", "--corpora":
        parser.add_argument(flag, nargs="+", metavar="NAME", help="only these, in this order")
    parser.add_argument(
        "--names", nargs="+", type=_renaming, metavar="NAME=TEXT", help="show TEXT for NAME"
    )
    parser.add_argument(
        "--configfile",
        type=Path,
        metavar="YAML",
        help="with these settings under `report` (default: those that the study was run with)",
    )


def _renaming(argument: str) -> tuple[str, str]:
    name, _, text = argument.partition("=")
    if not (name and text):
        raise argparse.ArgumentTypeError(f"write NAME=TEXT, not '{argument}'")
    return name, text


def _run(options: argparse.Namespace) -> None:
    from bursty.pipeline.config import checked_section, merged, read_sections
    from bursty.pipeline.location import ROOT
    from bursty.report.folder import read_provenance, tables_in
    from bursty.report.page import redraw

    given = {key: getattr(options, key) for key in Layout._fields}
    given["names"] = options.names and dict(options.names)
    flags = {"report": {key: value for key, value in given.items() if value is not None}}
    stated = read_provenance(tables_in(options.folder))["config"]
    stated |= read_sections(ROOT, options.configfile)
    layout = Layout(**checked_section(ROOT, merged(stated, flags), "report"))
    results = redraw(options.folder, options.output, layout)
    log.info("open %s; tables/ and figures/ are beside it", results / "report.html")
