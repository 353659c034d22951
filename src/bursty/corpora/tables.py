"""Documents from the rows of CSV, TSV, xlsx and Parquet files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, TypeAlias

from bursty.corpora.columns import choose_columns, known_names, plain_name
from bursty.corpora.document import Document
from bursty.corpora.members import archive_members, random_access
from bursty.corpora.request import Request, listing, log
from bursty.corpora.streams import MAX_LINE_CHARACTERS, unix_lines
from bursty.errors import BurstyError

Row: TypeAlias = tuple[int, list[str]]
"""The number a spreadsheet gives the row, and its cells."""

DELIMITERS = "\t,;|"
_SAMPLE_ROWS = 1000
_TITLE_ROWS = 30
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def delimited_documents(pieces: Iterator[str], name: str, request: Request) -> Iterator[Document]:
    """CSV or TSV, whichever the content is: spreadsheets save both under either name."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    lines = chain.from_iterable(map(_LINE.findall, pieces))
    head = list(islice(lines, _SAMPLE_ROWS))
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        delimiter, head[0] = declared[1], "\n"
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _fit(head, candidate, request))
    if delimiter == "\t":
        rows = _tab_separated_rows([*head, *lines], name)
    else:
        rows = _quoted_rows(chain(head, lines), delimiter, name)
    return _documents(rows, name, request)


def _fit(lines: list[str], delimiter: str, request: Request) -> tuple[int, float, bool]:
    """How well `delimiter` explains the first lines: known column names, then equal widths."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = [cells for cells in islice(reader, 100) if any(map(str.strip, cells))]
    if not rows:
        return 0, 0, False
    start = _header_position(rows, request)
    known, width = known_names(rows[start], request), len(rows[start])
    regular = sum(len(cells) == width for cells in rows[start:]) / len(rows[start:])
    # Any character that the file lacks gives one regular column, so real columns come first.
    # Among those that give one column, the comma has spreadsheets' quoting rules.
    return known, regular + (width > 1 and (known > 0 or regular > 0.5)), width > 1


def _quoted_rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
    number = 0
    row_lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            row_lines.append(line)
            yield line

    try:
        reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True)
        for number, cells in enumerate(reader, 1):
            # The strict reader alone would also refuse a stray space after a closing quote.
            if len(row_lines) > 1 or '"' in row_lines[0]:
                _check_quotes(row_lines, delimiter)
            row_lines.clear()
            yield number, cells
    except csv.Error as error:
        number += "field limit" in str(error)
        raise BurstyError(
            f"{name}: row {number} has a quote that is not closed where its cell ends ({error}); "
            'put the whole cell in quotes, and write each quote inside it as ""'
        ) from None


def _check_quotes(lines: list[str], delimiter: str) -> None:
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        tight = [re.sub(rf'"[^\S\n{re.escape(delimiter)}]+', '"', line) for line in lines]
        next(csv.reader(tight, delimiter=delimiter, skipinitialspace=True, strict=True))


def _tab_separated_rows(lines: list[str], name: str) -> Iterable[Row]:
    """Spreadsheets quote cells in TSV. Most programs do not, and there a quote is just text."""
    plain = [(number, line.rstrip("\n").split("\t")) for number, line in enumerate(lines, 1)]
    widths = {len(cells) for _, cells in plain if any(map(str.strip, cells))}
    try:
        quoted = list(_quoted_rows(lines, "\t", name))
    except BurstyError:
        if len(widths) > 1:
            raise
        return plain
    if len(quoted) < len(plain) and len(widths) == 1 and widths != {1}:
        log.warning("%s: every line is a whole row, so quotes are read as text", name)
        return plain
    return quoted


def workbook_documents(stream: IO[bytes], name: str, request: Request) -> Iterator[Document]:
    """The one sheet of a workbook that holds a table of documents."""
    from python_calamine import CalamineError, CalamineWorkbook

    with random_access(stream, name) as file:
        with archive_members(file, name, "zip"):  # refuses one that unpacks beyond the limit
            file.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(file)
            sheets = {
                title: book.get_sheet_by_name(title).to_python(skip_empty_area=False)
                for title in book.sheet_names
            }
        except CalamineError as error:
            raise BurstyError(f"{name}: not a readable workbook ({error}); save it again") from None
    tables = {
        title: [[_cell_text(cell) for cell in cells] for cells in rows]
        for title, rows in sheets.items()
        if any(rows)
    }
    fits = {
        title: max(known_names(cells, request) for cells in rows[:_TITLE_ROWS])
        for title, rows in tables.items()
    }
    best = [title for title in tables if fits[title] == max(fits.values())]
    if len(best) > 1:
        raise BurstyError(
            f"{name}: the sheets {listing(best)} could each be the data; save one of them as a "
            "file of its own"
        )
    if len(tables) > 1:
        log.info("%s: reading only the sheet %r", name, best[0])
    return _documents(enumerate(tables[best[0]] if best else [], 1), name, request)


def _cell_text(cell: object) -> str:
    """What a spreadsheet shows: it keeps every number as a float."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return unix_lines(str(cell))


def parquet_documents(stream: IO[bytes], name: str, request: Request) -> Iterator[Document]:
    import pyarrow
    import pyarrow.parquet

    def texts(column: Any) -> list[str]:
        values = column.to_pylist()
        return [_value_text(value) for value in values]

    with random_access(stream, name) as file:
        try:
            table = pyarrow.parquet.ParquetFile(file)
            header = table.schema_arrow.names
            sample = next(table.iter_batches(_SAMPLE_ROWS), None)
            if sample is None:
                return
            rows = list(zip(*map(texts, sample.columns), strict=True))
            columns = choose_columns(header, rows, name, request)
            wanted = [header[k] for k in columns if k is not None]
            for field in map(table.schema_arrow.field, wanted):
                if pyarrow.types.is_nested(field.type):
                    raise BurstyError(
                        f"{name}: column {field.name!r} holds {field.type}; "
                        "it must have one plain value in each row"
                    )
            batches = table.iter_batches(_SAMPLE_ROWS, columns=wanted)
            cells = (zip(*map(texts, batch.columns), strict=True) for batch in batches)
            for number, (text, *label) in enumerate(chain.from_iterable(cells), 1):
                if text.strip() or "".join(label).strip() or not request.needs_labels:
                    yield _document(unix_lines(text), "".join(label), name, number, request)
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise BurstyError(
                f"{name}: not a readable Parquet file ({error}); write or download it again"
            ) from None


def _value_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode()
    # pandas writes a missing number as NaN.
    return "" if value is None or value != value else str(value)


def _header_position(rows: Sequence[list[str]], request: Request) -> int:
    """The first row that names the columns; failing that, the first that fills the table."""
    top = rows[:_TITLE_ROWS]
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


def _documents(all_rows: Iterable[Row], name: str, request: Request) -> Iterator[Document]:
    rows = (row for row in all_rows if any(map(str.strip, row[1])))
    head = list(islice(rows, _SAMPLE_ROWS))
    if not head:
        return
    start = _header_position([cells for _, cells in head], request)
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
    names = [plain_name(cell) for cell in header]
    for number, cells in chain(head[start:], rows):
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                raise BurstyError(
                    f"{name}: row {number} has {len(cells)} cells and the table {width} columns; "
                    "put quotes around a text that holds the separator"
                )
            cells = (cells + [""] * width)[:width]
        if len(cells[text]) < 200 and plain_name(cells[text]) == names[text]:  # noqa: SIM102
            if width > 1 and [plain_name(cell) for cell in cells] == names:
                log.info("%s: skipped row %d, which repeats the header", name, number)
                continue
        yield _document(cells[text], "" if label is None else cells[label], name, number, request)


def _is_header(first: list[str], rows: list[list[str]], request: Request) -> bool:
    """Unless it has known names, a first row is data if one of its cells comes again below."""
    known = known_names(first, request)
    if known == 2 or not rows:
        return known > 0
    below = [row for row in rows if row != first]
    again = any(cell.strip() and cell in (row[k] for row in below) for k, cell in enumerate(first))
    sentence = any(len(cell.split(maxsplit=5)) > 5 for cell in first)
    return not again and (known > 0 or not sentence)


def _document(text: str, label: str, name: str, number: int, request: Request) -> Document:
    return Document(text.strip(), request.label(label, f"{name}: row {number}"), f"{name}:{number}")
