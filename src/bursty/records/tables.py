"""Documents from rows of cells, whatever format they came in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

from bursty.records.cells import plain_name
from bursty.records.columns import choose_columns
from bursty.records.document import PAUSE, Columns, Document, Layout, Reading
from bursty.records.header import is_header, title_rows
from bursty.records.labels import clean_labels
from bursty.runtime.errors import BurstyError, NeedsSetting, Remedy, listing, log
from bursty.runtime.streams import unix_lines

Row: TypeAlias = tuple[int, Any]
"""The number that a spreadsheet or an editor gives a row, and its content."""
_Labels: TypeAlias = tuple[str | None, tuple[str, ...]]

PAUSED: Row = (0, ())
SAMPLE_ROWS = 1000


def sampled(rows: Iterable[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The first rows, as far as they have arrived, and the rest."""
    head: list[Row] = []
    rest = iter(rows)
    for row in rest:
        if row is not PAUSED:
            head.append(row)
        if head and (row is PAUSED or len(head) == SAMPLE_ROWS):
            return head, chain([row] if row is PAUSED else [], rest)
    return head, rest


def cell_text(value: Any) -> str:
    """A value as text. A list holds a text's tokens, or its sentences as lists of tokens."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ("\n" if value and isinstance(value[0], list) else " ").join(map(cell_text, value))
    if isinstance(value, dict):
        raise TypeError
    # pandas writes a missing number as NaN.
    return "" if value is None or value != value else str(value)


class Documents:
    """Makes a document of each row of one table, once its columns have been chosen."""

    def __init__(
        self,
        layout: Layout,
        sample: Sequence[Sequence[Any]],
        name: str,
        reading: Reading,
        numbered: bool = False,
    ) -> None:
        width = len(layout.names) if numbered else None
        if reading.remembered and reading.remembered.width != width:
            reading = reading._replace(remembered=None)
        if reading.remembered and reading.label_separator is None:
            reading = reading._replace(label_separator=reading.remembered.label_separator)
        self.text, self.label = choose_columns(layout.names, sample, name, reading)
        label = None if self.label is None else layout.names[self.label]
        text = [layout.names[k] for k in self.text]
        self.columns = Columns(text, label, width, reading.label_separator)
        self._layout, self._name, self._reading = (
            layout._replace(columns=self.columns),
            name,
            reading,
        )
        self._labels: dict[str | None, _Labels] = {} if reading.needs_labels else {None: (None, ())}

    def make(self, number: int, text: Any, label: Any, record: Any) -> Document:
        """`text` is a value, or a tuple of those of several columns."""
        if type(text) is not str:
            values = text if type(text) is tuple else (text,)
            try:
                text = "\n".join(map(cell_text, values))
            except TypeError:
                raise BurstyError(
                    f"{self.place(number)} has an object where a string or a list of tokens belongs"
                ) from None
        try:
            label, several = self._labels[label]
        except (KeyError, TypeError):
            label, several = self._cleaned(label, number)
        fields = unix_lines(text).strip(), label, f"{self._name}:{number}", False, None
        return Document(*fields, record, self._layout, several)

    def place(self, number: int) -> str:
        return f"{self._name}: {'line' if self._layout.kind == 'json' else 'row'} {number}"

    def _cleaned(self, written: Any, number: int) -> _Labels:
        values = written if isinstance(written, list) else [written]
        spelt = [cell_text(value) for value in values if not isinstance(value, list | dict)]
        label = clean_labels(spelt, self.place(number), self._reading, written == [])
        if type(written) is str and len(self._labels) < SAMPLE_ROWS:
            self._labels[written] = label
        return label


def sheet_documents(
    rows: Iterable[Row], name: str, reading: Reading, typed: bool = False
) -> Iterator[Document]:
    """A table as people lay it out: with a title, with its header again, or with none.

    `rows` holds no empty ones.
    """
    head, rest = sampled(rows)
    if not head:
        return
    sample = [list(map(cell_text, cells)) for _, cells in head]
    start, header = _find_header(sample, [number for number, _ in head], name, reading)
    names = header or [str(k + 1) for k in range(len(sample[0]))]
    layout = Layout("values" if typed else "cells", tuple(names))
    documents = Documents(layout, sample[start:], name, reading, numbered=not header)
    text_of, label, width = itemgetter(*documents.text), documents.label, len(names)
    # Comparing lengths first spares nearly every row a closer look.
    lengths = {len(cell.strip()) for cell in header} if width > 1 else set()
    for number, cells in chain(head[start:], rest):
        if not number:
            yield PAUSE
            continue
        if len(cells) != width:
            cells = _fitted(cells, width, max(documents.text), documents.place(number))
        probe = cells[documents.text[0]]
        may_repeat = type(probe) is str and len(probe.strip()) in lengths
        if may_repeat and _repeats_header(cells, header, documents.place(number), reading):
            log.info("%s: skipped row %d, which repeats the header", name, number)
        else:
            yield documents.make(
                number, text_of(cells), None if label is None else cells[label], cells
            )


def _find_header(
    rows: list[list[str]], numbers: list[int], name: str, reading: Reading
) -> tuple[int, list[str]]:
    """Where the documents start, and the header if there is one."""
    top = 0 if reading.header is False else title_rows(rows, reading)
    has_header = is_header(rows[top:], reading) if reading.header is None else reading.header
    if has_header is None or (top and not has_header):
        raise NeedsSetting(
            f"{name}: cannot tell where the documents start, at or below row {numbers[0]}: "
            f"{listing(rows[0])}; delete any title",
            Remedy("header", True, f"if row {numbers[top]} names the columns"),
            Remedy("header", False, "if every row is a document"),
        )
    if top:
        log.info("%s: skipped what is above row %d, as a title", name, numbers[top])
    if not has_header:
        log.info("%s: has no header; row %d is a document", name, numbers[0])
    return top + has_header, rows[top] if has_header else []


def _repeats_header(cells: list[Any], header: list[str], place: str, reading: Reading) -> bool:
    again, names = ([plain_name(cell_text(cell)) for cell in row] for row in (cells, header))
    if again != names and sorted(again) == sorted(names) and reading.header is None:
        raise NeedsSetting(
            f"{place} is the header in another order; if the columns change there, save each "
            "part as a file of its own",
            Remedy("header", True, "if that row is a document"),
        )
    return again == names


def _fitted(cells: list[str], width: int, last_text: int, place: str) -> list[str]:
    if len(cells) <= last_text:
        raise BurstyError(f"{place} ends before the column of text; complete or remove it")
    if any(map(str.strip, cells[width:])):
        raise BurstyError(
            f"{place} has {len(cells)} cells and the table {width} columns; "
            "put quotes around a text that holds the separator"
        )
    return (cells + [""] * width)[:width]
