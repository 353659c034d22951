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


class _Table:
    """A header and the first rows, with the columns that have been given a use."""

    def __init__(self, header: Sequence[str], rows: Sequence[Sequence[Any]], source: str) -> None:
        self.header, self.source, self.size = header, source, len(rows)
        self.names = [plain_name(name) for name in header]
        values = [[row[k] for row in rows if k < len(row)] for k in range(len(header))]
        self.nested = [k for k, own in enumerate(values) if {list, dict} & set(map(type, own))]
        self.columns = [Column(str(v) for v in own if v is not None) for own in values]
        self.free = [
            k
            for k, name in enumerate(self.names)
            if name in TEXT_NAMES + LABEL_NAMES or (self.columns[k].cells and name not in ID_NAMES)
        ]

    def take(self, name: str, setting: str) -> int:
        found = [k for k, cell in enumerate(self.header) if cell.strip() == name]
        found = found or [k for k, own in enumerate(self.names) if own == plain_name(name)]
        if not found and name.isdecimal() and 1 <= int(name) <= len(self.header):
            found = [int(name) - 1]
        problem = f"has {'more than one' if found else 'no'} column {name!r}"
        return self._take_only(found, problem, setting, found or self.free)

    def find_text(self) -> int:
        prose = [k for k in self.free if self.columns[k].is_prose and k not in self.nested]
        found, others = self.named(TEXT_NAMES), set(self.free) - {*prose, *self.named(LABEL_NAMES)}
        likely = list(dict.fromkeys(prose + self.nested + found))
        if len(self.header) == 1:
            found = [0]
        elif not found and len(self.free) <= 2 and others.isdisjoint(self.nested):
            found = prose
        elif found and self.names[found[0]] != "text" and found[0] not in prose:
            # `document` may well hold the names of files, and `review` the number of stars.
            own = self.columns[found[0]]
            found = [] if prose or own.mostly("code") or own.mostly("number") else found
        return self._choose("text", [k for k in found if k not in self.nested], likely)

    def find_label(self) -> int:
        repeating = [k for k in self.free if self.columns[k].repeats]
        found = self.named(LABEL_NAMES)
        # Where no value repeats, each document would be a class. A few rows may be just that.
        if not found or (self.names[found[0]] != "label" and self.size > 3):
            found = found or self.free
            found = found if set(found) & set(repeating) else []
        return self._choose("label", found, repeating)

    def named(self, usual: Sequence[str]) -> list[int]:
        best = [k for k in self.free if self.names[k] == usual[0]]
        return best or [k for k in self.free if self.names[k] in usual]

    def _choose(self, role: str, found: list[int], likely: list[int]) -> int:
        problem = f"cannot tell which column holds the {role}"
        k = self._take_only(found, problem, f"{role}_column", likely or self.free)
        if self.names[k] != role:
            log.info("%s: the %s is taken from column %r", self.source, role, self.header[k])
        return k

    def _take_only(self, found: list[int], problem: str, setting: str, likely: list[int]) -> int:
        if len(found) != 1:
            is_clear = [name and self.names.count(name) == 1 for name in self.names]
            spelt = [self.header[k].strip() if is_clear[k] else str(k + 1) for k in likely[:3]]
            raise NeedsSetting(
                f"{self.source}: {problem}; its columns are {listing(self.header, 12)}",
                *(Remedy(setting, name) for name in spelt or ["NAME"]),
            )
        self.free = [k for k in self.free if k != found[0]]
        return found[0]


def choose_columns(
    header: Sequence[str], rows: Sequence[Sequence[Any]], source: str, reading: Reading
) -> tuple[list[int], int | None]:
    """The places of the text and the label: by settings, a model's memory, names, or prose."""
    table = _Table(header, rows, source)
    text_names, label_name = reading.text_column, reading.label_column
    if known := reading.remembered:
        if not text_names and not set(table.names).isdisjoint(map(plain_name, known.text)):
            text_names = known.text
        elif not text_names and plain_name(known.text[0]) != "text":
            log.info("%s: lacks the model's column %s", source, listing(known.text))
        if label_name is None and known.label and plain_name(known.label) in table.names:
            label_name = None if known.label in text_names else known.label
    text = [table.take(name, "text_column") for name in text_names]
    label = None if label_name is None else table.take(label_name, "label_column")
    text = text or [table.find_text()]
    if len({*text, label}) <= len(text):
        raise BurstyError(f"{source}: one column is named twice; name each for one use")
    if label is None and reading.needs_labels:
        label = table.find_label()
    elif label is None and len(found := table.named(LABEL_NAMES)) == 1:
        label = found[0]
    return text, label
