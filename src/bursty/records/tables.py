"""Documents from rows of cells, whatever format they came in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeAlias

from bursty.records.cells import plain_name
from bursty.records.columns import choose_columns
from bursty.records.document import PAUSE, Columns, Document, Layout, Reading
from bursty.records.header import is_header, title_rows
from bursty.records.labels import clean_label
from bursty.runtime.errors import BurstyError, NeedsSetting, Remedy, listing, log
from bursty.runtime.streams import unix_lines

Row: TypeAlias = tuple[int, Any]
"""The number that a spreadsheet or an editor gives a row, and its content."""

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


def row_documents(
    rows: Iterable[tuple[int, Sequence[Any], Any, Any]], layout: Layout, name: str, reading: Reading
) -> Iterator[Document]:
    """Each row is its number, its values of text, its label and its record."""
    unit = "line" if layout.kind == "json" else "row"
    labels: dict[str, str | None] = {}
    for number, texts, written, record in rows:
        if not number:
            yield PAUSE
            continue
        try:
            text = (
                texts[0]
                if len(texts) == 1 and type(texts[0]) is str
                else "\n".join(map(cell_text, texts))
            )
        except TypeError:
            raise BurstyError(
                f"{name}: {unit} {number} has an object where its text belongs; a text is a "
                "string, or a list of tokens"
            ) from None
        if type(written) is not str or (label := labels.get(written)) is None:
            values = written if isinstance(written, list) else [written]
            spelt = ["" if isinstance(value, list | dict) else cell_text(value) for value in values]
            label = (
                clean_label(spelt, f"{name}: {unit} {number}", reading)
                if written is not None or reading.needs_labels
                else None
            )
            if type(written) is str and len(labels) < SAMPLE_ROWS:
                labels[written] = label
        yield Document(
            unix_lines(text).strip(), label, f"{name}:{number}", False, None, record, layout
        )


def chosen(
    layout: Layout,
    sample: Sequence[Sequence[Any]],
    name: str,
    reading: Reading,
    numbered: bool = False,
) -> tuple[Layout, list[int], int | None]:
    """The places of the text and the label, and `layout` with their names."""
    width = len(layout.names) if numbered else None
    if reading.remembered and reading.remembered.width != width:
        reading = reading._replace(remembered=None)
    text, label = choose_columns(layout.names, sample, name, reading)
    names = [layout.names[k] for k in text], None if label is None else layout.names[label]
    return layout._replace(columns=Columns(*names, width)), text, label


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
    start = 0 if reading.header is False else title_rows(sample, reading)
    has_header = is_header(sample[start:], reading) if reading.header is None else reading.header
    if has_header is None or (start and not has_header):
        k = 0 if has_header is False else start
        raise NeedsSetting(
            f"{name}: cannot tell whether row {head[k][0]} is a title, the header or a document: "
            f"{listing(sample[k])} (delete a title)",
            Remedy("header", True, f"if row {head[start][0]} names the columns"),
            Remedy("header", False, "if every row is a document"),
        )
    if start:
        log.info("%s: skipped what is above row %d, as a title", name, head[start][0])
    header = sample[start] if has_header else [str(k + 1) for k in range(len(sample[0]))]
    if not has_header:
        log.info("%s: has no header; row %d is a document", name, head[0][0])
    start += has_header
    layout = Layout("values" if typed else "cells", header)
    layout, text, label = chosen(layout, sample[start:], name, reading, not has_header)
    width, names = len(header), list(map(plain_name, header))
    lengths = set(map(len, names)) if has_header and width > 1 else set()

    def documents() -> Iterator[tuple[int, Sequence[Any], Any, Any]]:
        for number, cells in chain(head[start:], rest):
            if not number:
                yield number, (), None, None
                continue
            if len(cells) != width:
                cells = _fitted(cells, width, max(text), f"{name}: row {number}")
            first = cells[text[0]]
            if type(first) is str and len(first.strip()) in lengths and plain_name(first) in names:
                again = [plain_name(cell_text(cell)) for cell in cells]
                if again == names:
                    log.info("%s: skipped row %d, which repeats the header", name, number)
                    continue
                if sorted(again) == sorted(names) and reading.header is None:
                    raise NeedsSetting(
                        f"{name}: row {number} is the header in another order; if the columns "
                        "change there, save each part as a file of its own",
                        Remedy("header", True, "if that row is a document"),
                    )
            texts = (first,) if len(text) == 1 else [cells[k] for k in text]
            yield number, texts, None if label is None else cells[label], cells

    yield from row_documents(documents(), layout, name, reading)


def _fitted(cells: list[str], width: int, last_text: int, place: str) -> list[str]:
    if len(cells) <= last_text:
        raise BurstyError(f"{place} ends before the column of text; complete or remove it")
    if any(map(str.strip, cells[width:])):
        raise BurstyError(
            f"{place} has {len(cells)} cells and the table {width} columns; "
            "put quotes around a text that holds the separator"
        )
    return (cells + [""] * width)[:width]
