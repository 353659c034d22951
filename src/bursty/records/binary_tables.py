"""Workbooks and Parquet files, whose cells have types and must be made text again."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import webencodings

from bursty.records.columns import choose_columns, known_names
from bursty.records.document import Document
from bursty.records.members import archive_members, random_access
from bursty.records.request import Request, listing, log
from bursty.records.tables import SAMPLE_ROWS, TITLE_ROWS, row_document, table_documents
from bursty.runtime.errors import BurstyError
from bursty.runtime.streams import find_encoding, unix_lines


def workbook_documents(stream: IO[bytes], name: str, request: Request) -> Iterator[Document]:
    """The one sheet of a workbook that holds a table of documents."""
    from python_calamine import CalamineError, CalamineWorkbook

    with random_access(stream, name) as file:
        with archive_members(file, name, "zip"):  # refuses one that unpacks beyond the limit
            file.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(file)
            sheets = {
                title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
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
        title: max(known_names(cells, request) for cells in rows[:TITLE_ROWS])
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
    return table_documents(enumerate(tables[best[0]] if best else [], 1), name, request)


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

    def texts(column: Any, errors: str = "strict") -> list[str]:
        return [_value_text(value, request.encoding, errors) for value in column.to_pylist()]

    with random_access(stream, name) as file:
        try:
            table = pyarrow.parquet.ParquetFile(file)
            header = table.schema_arrow.names
            sample = next(table.iter_batches(SAMPLE_ROWS), None)
            if sample is None:
                return
            rows = list(zip(*(texts(column, "replace") for column in sample.columns), strict=True))
            columns = choose_columns(header, rows, name, request)
            wanted = [header[k] for k in columns if k is not None]
            for field in map(table.schema_arrow.field, wanted):
                if pyarrow.types.is_nested(field.type):
                    raise BurstyError(
                        f"{name}: column {field.name!r} holds {field.type}; "
                        "it must have one plain value in each row"
                    )
            batches = table.iter_batches(SAMPLE_ROWS, columns=wanted)
            cells = (zip(*map(texts, batch.columns), strict=True) for batch in batches)
            for number, (text, *label) in enumerate(chain.from_iterable(cells), 1):
                if text.strip() or "".join(label).strip() or not request.needs_labels:
                    yield row_document(unix_lines(text), "".join(label), name, number, request)
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise BurstyError(
                f"{name}: not a readable Parquet file ({error}); write or download it again"
            ) from None


def _value_text(value: object, encoding: str, errors: str) -> str:
    if isinstance(value, bytes):
        return str(webencodings.decode(value, find_encoding(encoding), errors)[0])
    # pandas writes a missing number as NaN.
    return "" if value is None or value != value else str(value)
