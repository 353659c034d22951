"""Arguments that several commands share."""

import argparse
import shlex
from collections.abc import Callable
from typing import Any, TypeAlias

from bursty.records.document import FORMATS, SETTINGS, Reading
from bursty.runtime.errors import Remedy

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Handler: TypeAlias = Callable[[argparse.Namespace], int | None]


class _Once(argparse.Action):
    """Given again, a list grows and anything else is refused. argparse would drop the first."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        if self.nargs == 0:
            value = not str(flag).startswith("--no-")
        given = vars(options).setdefault("given", set())
        if self.dest in given and self.nargs == "+":
            value = getattr(options, self.dest) + value
        elif self.dest in given and getattr(options, self.dest) != value:
            parser.exit(1, f"bursty: error: {flag} is given twice, and takes one value\n")
        given.add(self.dest)
        setattr(options, self.dest, value)


def add_command(
    commands: Commands, name: str, run: Handler | None, summary: str, example: str
) -> argparse.ArgumentParser:
    """A command, or with no `run` a group of commands."""
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary,
        epilog=f"example:\n  {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.register("action", None, _Once)
    parser.set_defaults(run=run)
    return parser


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--format", choices=FORMATS, help="(default: as the suffix says, or text)")
    group.add_argument(
        "--encoding", default="utf-8", help="of files with no byte-order mark (default: utf-8)"
    )
    group.add_argument(
        "--text-column",
        action="append",
        metavar="NAME",
        help="a table's column of text; repeat it to join several",
    )
    group.add_argument("--label-column", metavar="NAME", help="a table's column of labels")
    group.add_argument(
        "--label-separator", metavar="TEXT", help="between a document's labels, or `none`"
    )
    group.add_argument("--header", "--no-header", nargs=0, help="whether a table has a header")
    group.add_argument("--separator", metavar="CHARACTER", help="between cells, or `tab`")
    group.add_argument("--quotes", "--no-quotes", nargs=0, help="whether quotes enclose cells")
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet")


def reading_settings(options: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in SETTINGS}


def reading(options: argparse.Namespace, **needs: Any) -> Reading:
    return Reading.of(reading_settings(options) | needs)


def as_option(remedy: Remedy) -> str:
    """A setting as one types it."""
    name = remedy.setting.replace("_", "-")
    if isinstance(remedy.value, bool):
        return f"--{name}" if remedy.value else f"--no-{name}"
    return f"--{name} {shlex.quote(remedy.value)}"


def add_records_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write the input's records with the results added: .csv, .tsv, .jsonl or .parquet",
    )


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def at_least(minimum: int) -> Callable[[str], int]:
    """An argparse type: a whole number from `minimum` up."""

    def parse(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {minimum} up")
        return int(text)

    return parse
