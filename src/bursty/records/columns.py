"""Which columns of a table, or fields of a record, hold the text and which the label."""

from collections.abc import Sequence
from typing import Any

from bursty.records.cells import Column, plain_name
from bursty.records.document import Reading
from bursty.runtime.errors import BurstyError, NeedsSetting, Remedy, listing, log

# The first name of each wins over the others.
TEXT_NAMES = (
    *("text", "texts", "content", "contents", "body", "document", "sentence", "message"),
    *("review", "comment", "tweet", "article", "abstract", "description"),
)
LABEL_NAMES = ("label", "labels", "class", "category", "target", "topic", "sentiment", "genre")
ID_NAMES = ("id", "idx", "index", "unnamed: 0", "__index_level_0__")


def choose_columns(
    header: Sequence[str], rows: Sequence[Sequence[Any]], source: str, reading: Reading
) -> tuple[list[int], int | None]:
    """The places of the text and the label, given the table's first rows.

    Settings decide, then the model's memory, then usual names. Failing those, a table must have
    one column of prose and at most one other.
    """
    names = [plain_name(name) for name in header]
    text = [_place(header, name, source, "text_column") for name in reading.text_column]
    label = None
    if reading.label_column is not None:
        label = _place(header, reading.label_column, source, "label_column")
    if len({*text, label}) <= len(text):
        raise BurstyError(f"{source}: one column is named twice; name each for one use")
    if known := reading.remembered:
        if not text and any(plain_name(name) in names for name in known.text):
            text = [_place(header, name, source, "text_column") for name in known.text]
        elif not text and plain_name(known.text[0]) != "text":
            log.info(
                "%s: has no column %s, which the model learnt from", source, listing(known.text)
            )
        if label is None and known.label and plain_name(known.label) in names:
            label = names.index(plain_name(known.label))

    values = [[row[k] for row in rows if k < len(row)] for k in range(len(header))]
    nested = {k for k, own in enumerate(values) if any(isinstance(v, list | dict) for v in own)}
    columns = [Column("" if value is None else str(value) for value in own) for own in values]

    def free() -> list[int]:
        used = (
            k
            for k, name in enumerate(names)
            if columns[k].cells or name in TEXT_NAMES + LABEL_NAMES
        )
        return [k for k in used if k not in (*text, label) and names[k] not in ID_NAMES]

    def named(usual: Sequence[str]) -> list[int]:
        return [k for k in free() if names[k] == usual[0]] or [
            k for k in free() if names[k] in usual
        ]

    def the_only(found: list[int], role: str, likely: list[int]) -> int:
        if len(found) != 1:
            spelt = [
                header[k] if names.count(names[k]) == 1 and names[k] else str(k + 1)
                for k in likely[:3]
            ]
            raise NeedsSetting(
                f"{source}: cannot tell which column holds the {role}; its columns are "
                f"{listing(header, 12)}",
                *(Remedy(f"{role}_column", name) for name in spelt or ["NAME"]),
            )
        if names[found[0]] != role:
            log.info("%s: the %s is taken from column %r", source, role, header[found[0]])
        return found[0]

    if not text:
        found = named(TEXT_NAMES)
        prose = [k for k in free() if columns[k].is_prose and k not in nested]
        if not found:
            is_small = len(free()) <= 2 - (label is not None) and not nested & set(free()) - set(
                named(LABEL_NAMES)
            )
            found = free() if len(header) == 1 else prose if is_small else []
        elif names[found[0]] != "text" and found[0] not in prose:
            # `document` may well hold the names of files, and `review` the number of stars.
            own = columns[found[0]]
            found = [] if prose or own.mostly("code") or own.mostly("number") else found
        found = [k for k in found if k not in nested]
        text = [the_only(found, "text", [*prose, *sorted(nested)] or free())]
    if label is None and reading.needs_labels:
        found = named(LABEL_NAMES) or free()
        if found and names[found[0]] != "label" and not columns[found[0]].repeats:
            found = found if len(rows) < 4 and named(LABEL_NAMES) else []
        label = the_only(found, "label", [k for k in free() if columns[k].repeats] or free())
    elif label is None and len(found := named(LABEL_NAMES)) == 1:
        label = found[0]
    return text, label


def _place(header: Sequence[str], name: str, source: str, setting: str) -> int:
    found = [k for k, cell in enumerate(header) if cell.strip() == name] or [
        k for k, cell in enumerate(header) if plain_name(cell) == plain_name(name)
    ]
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(header):
        return int(name) - 1
    raise NeedsSetting(
        f"{source}: has {'more than one' if found else 'no'} column {name!r}; its columns are "
        f"{listing(header, 12)}",
        Remedy(setting, "NAME", "with one of those, or with a number from 1"),
    )
