"""Documents from rows of cells, as people lay them out: with a title, gaps or no header."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeAlias

from bursty.records.columns import choose_columns, known_names
from bursty.records.document import Document
from bursty.records.request import Request, listing, log
from bursty.runtime.errors import BurstyError

Row: TypeAlias = tuple[int, list[str]]
"""The number a spreadsheet gives the row, and its cells."""

SAMPLE_ROWS = 1000
TITLE_ROWS = 30


def header_position(rows: Sequence[list[str]], request: Request) -> int:
    """The first row that names the columns; failing that, the first that fills the table."""
    top = rows[:TITLE_ROWS]
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows[:100]]
    usual = sorted(filled)[len(filled) // 2]
    first_full = next(k for k, count in enumerate(filled) if count >= min(usual, 2))
    known = [known_names(cells, request) for cells in top]
    # Below the first full row, one known name alone may well be a label such as "review".
    named = [k for k, count in enumerate(known) if count == 2]
    named += [k for k, count in enumerate(known) if count and filled[k] >= min(usual, 2)]
    for k in named:
        if known[k] == 2 or k == first_full or _stands_apart(k, rows, filled):
            return k
    return first_full


def _stands_apart(k: int, rows: Sequence[list[str]], filled: list[int]) -> bool:
    """Whether row `k` is wider than all above it, or the table has a single column."""
    return filled[k] > max(filled[:k], default=0) or max(filled) == 1


def table_documents(all_rows: Iterable[Row], name: str, request: Request) -> Iterator[Document]:
    """A document for each row under the header. Empty rows are not data."""
    rows = (row for row in all_rows if any(map(str.strip, row[1])))
    head = list(islice(rows, SAMPLE_ROWS))
    if not head:
        return
    start = header_position([cells for _, cells in head], request)
    header_row, header = head[start]
    if start:
        log.info("%s: skipped what is above row %d, as a title", name, header_row)
    width = len(header)
    sample = [(cells + [""] * width)[:width] for _, cells in head[start + 1 :]]
    if _is_header(header, sample, request):
        if not known_names(header, request):
            log.info("%s: row %d is taken as the header: %s", name, header_row, listing(header))
        start += 1
    else:
        log.info("%s: has no header; row %d is taken as data", name, header_row)
        sample.insert(0, header)
        header = [str(k + 1) for k in range(width)]
    text, label = choose_columns(header, sample, name, request)
    for number, cells in chain(head[start:], rows):
        if len(cells) != width:
            if len(cells) <= text:
                raise BurstyError(
                    f"{name}: row {number} ends before the column of text; complete or remove it"
                )
            if any(map(str.strip, cells[width:])):
                raise BurstyError(
                    f"{name}: row {number} has {len(cells)} cells and the table {width} columns; "
                    "put quotes around a text that holds the separator"
                )
            cells = (cells + [""] * width)[:width]
        if width > 1 and cells[text] == header[text] and cells == header:
            log.info("%s: skipped row %d, which repeats the header", name, number)
            continue
        yield row_document(
            cells[text], "" if label is None else cells[label], name, number, request
        )


def _is_header(first: list[str], rows: list[list[str]], request: Request) -> bool:
    """Unless it has known names, a first row is data if one of its cells comes again below."""
    known = known_names(first, request)
    if known == 2 or not rows:
        return known > 0
    below = [row for row in rows if row != first]
    again = any(cell.strip() and cell in (row[k] for row in below) for k, cell in enumerate(first))
    sentence = any(len(cell.split(maxsplit=5)) > 5 for cell in first)
    return not again and (known > 0 or not sentence)


def row_document(text: str, label: str, name: str, number: int, request: Request) -> Document:
    return Document(text.strip(), request.label(label, f"{name}: row {number}"), f"{name}:{number}")
