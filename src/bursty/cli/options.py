"""Arguments that several commands share."""

import argparse
from collections.abc import Callable
from typing import TypeAlias, TypedDict

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Handler: TypeAlias = Callable[[argparse.Namespace], int | None]


class Reading(TypedDict):
    """Keyword arguments of the readers in bursty.corpora."""

    encoding: str
    text_column: str | None
    label_column: str | None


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
    parser.set_defaults(run=run)
    return parser


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--encoding", default="utf-8", help="of files with no byte-order mark (default: utf-8)"
    )
    group.add_argument("--text-column", metavar="NAME", help="a table's column of text")
    group.add_argument("--label-column", metavar="NAME", help="a table's column of labels")


def reading(options: argparse.Namespace) -> Reading:
    return Reading(
        encoding=options.encoding,
        text_column=options.text_column,
        label_column=options.label_column,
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
