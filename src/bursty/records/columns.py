"""Which column of a table, or field of a record, holds the text and which the label."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from bursty.records.request import Request, listing, log
from bursty.runtime.errors import BurstyError

# The first name of each wins over the others.
TEXT_NAMES = (
    *("text", "texts", "content", "contents", "body", "document", "sentence", "message"),
    *("review", "comment", "tweet", "article", "abstract", "description"),
)
LABEL_NAMES = ("label", "labels", "class", "category", "target", "topic", "sentiment", "genre")
_ROW_NUMBER_NAMES = ("id", "idx", "index", "unnamed: 0")


class Columns(NamedTuple):
    text: int
    label: int | None


def plain_name(name: str) -> str:
    """A column's name without its case and stray spaces."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def known_names(cells: Sequence[str], request: Request) -> int:
    """How many of the two columns, text and label, these cells would name if they were a header."""
    names = {plain_name(cell) for cell in cells if len(cell) < 200}
    roles = ((request.text_column, TEXT_NAMES), (request.label_column, LABEL_NAMES))
    return sum(not names.isdisjoint([plain_name(given or "\0"), *usual]) for given, usual in roles)


def choose_columns(
    header: Sequence[str], rows: Sequence[Sequence[str]], source: str, request: Request
) -> Columns:
    """The columns asked for, else those with a usual name, else the only ones that could be.

    `rows` is a sample of the table, as wide as `header`. Any choice but the obvious is noted.
    """
    names = [plain_name(name) for name in header]
    cells = [[row[k] for row in rows if row[k].strip()] for k in range(len(header))]
    text = _given(header, request.text_column, source, "--text-column")
    label = _given(header, request.label_column, source, "--label-column")
    if text is not None and text == label:
        raise BurstyError(f"{source}: --text-column and --label-column name the same column")

    def free() -> list[int]:
        return [k for k in range(len(names)) if k not in (text, label)]

    def named(usual: Sequence[str]) -> list[int]:
        best = [k for k in free() if names[k] == usual[0]]
        return best or [k for k in free() if names[k] in usual]

    def possible() -> list[int]:
        unusable = (*_ROW_NUMBER_NAMES, *LABEL_NAMES)
        return [k for k in free() if 2 * len(cells[k]) > len(rows) and names[k] not in unusable]

    def the_only(candidates: list[int], role: str) -> int:
        if len(candidates) != 1:
            raise BurstyError(
                f"{source}: cannot tell which column holds the {role}; its columns are "
                f"{listing(header, 12)}. Give its name or number with --{role}-column"
            )
        chosen = candidates[0]
        usual = TEXT_NAMES if role == "text" else LABEL_NAMES
        if names[chosen] != role or any(names[k] in usual for k in free() if k != chosen):
            log.info("%s: the %s is taken from column %r", source, role, header[chosen])
        return chosen

    if text is None:
        prose = [k for k in possible() if _is_prose(cells[k])]
        lettered = [k for k in possible() if any(map(str.isalpha, "".join(cells[k])))]
        distinct = [k for k in lettered if 2 * len(set(cells[k])) > len(cells[k])]
        text = the_only(named(TEXT_NAMES) or prose or distinct or lettered, "text")
    if label is None:
        candidates = named(LABEL_NAMES)
        if request.needs_labels:
            repeating = [k for k in possible() if len(set(cells[k])) < len(cells[k])]
            label = the_only(candidates or repeating, "label")
        elif len(candidates) == 1:
            label = candidates[0]
    return Columns(text, label)


def _given(header: Sequence[str], name: str | None, source: str, option: str) -> int | None:
    if name is None:
        return None
    found = [k for k, cell in enumerate(header) if cell.strip() == name] or [
        k for k, cell in enumerate(header) if plain_name(cell) == plain_name(name)
    ]
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(header):
        return int(name) - 1
    raise BurstyError(
        f"{source}: has {'more than one' if found else 'no'} column {name!r}; its columns are "
        f"{listing(header, 12)}. Give {option} one of those, or a number from 1"
    )


def _is_prose(cells: Sequence[str]) -> bool:
    """Whether most cells have several words and, unlike labels, differ from each other."""
    wordy = sum(len(cell.split(maxsplit=2)) > 2 for cell in cells)
    return 2 * wordy > len(cells) and 2 * len(set(cells)) > len(cells)
