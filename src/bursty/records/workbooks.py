"""xlsx and ods workbooks."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from bursty.records.document import Document, Reading
from bursty.records.header import TITLE_ROWS, known_names
from bursty.records.tables import Row, cell_text, sheet_documents
from bursty.runtime.errors import BurstyError, NeedsSetting, Remedy, listing, log
from bursty.runtime.streams import PIECE_BYTES

_FILLED_CELL = re.compile(rb'[<:]c (?:[^>]* )?r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_SMALL_AREA, _SPARSEST = 4_000_000, 20


def workbook_documents(file: IO[bytes], name: str, reading: Reading) -> Iterator[Document]:
    """The one visible sheet that holds a table of documents."""
    _refuse_stray_cells(zipfile.ZipFile(file), name)
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        titles = visible if reading.sheet is None else [reading.sheet]
        if not set(titles) <= set(book.sheet_names):
            raise BurstyError(
                f"{name}: has no sheet {reading.sheet!r}, only {listing(book.sheet_names)}"
            )
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    except CalamineError as error:
        raise BurstyError(f"{name}: not a readable workbook ({error}); save it again") from None
    tops = {title: list(islice(_rows(sheet), TITLE_ROWS)) for title, sheet in sheets.items()}
    titles = [title for title in titles if tops[title]]
    if len(titles) > 1:
        named = [
            t
            for t in titles
            if any(known_names(list(map(cell_text, r)), reading) for _, r in tops[t])
        ]
        if len(named) != 1 or any(sheets[t].height > sheets[named[0]].height for t in titles):
            raise NeedsSetting(
                f"{name}: the sheets {listing(titles)} could each be the data",
                *(Remedy("sheet", title) for title in titles[:3]),
            )
        titles = named
        log.info("%s: reading only the sheet %r", name, titles[0])
    return sheet_documents(_rows(sheets[titles[0]]) if titles else (), name, reading, typed=True)


def _rows(sheet: Any) -> Iterator[Row]:
    for number, cells in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        if cells.count("") < len(cells) and any(str(cell).strip() for cell in cells):
            yield number, [None] * sheet.start[1] + list(map(_value, cells))


def _value(cell: object) -> object:
    """A workbook keeps every number as a float."""
    return (
        int(cell) if isinstance(cell, float) and cell.is_integer() else None if cell == "" else cell
    )


def _refuse_stray_cells(archive: zipfile.ZipFile, name: str) -> None:
    """The library holds a sheet as a full grid, so one far cell could take all memory."""
    for part in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        lowest = widest = (b"A", b"1")
        filled = 0
        with archive.open(part) as sheet:
            while block := sheet.read(PIECE_BYTES):
                cells = _FILLED_CELL.findall(block)
                filled += len(cells)
                lowest = cells[-1] if cells else lowest
                widest = max(
                    [widest, *dict(cells).items()], key=lambda cell: (len(cell[0]), cell[0])
                )
        width = sum((letter - 64) * 26**k for k, letter in enumerate(reversed(widest[0])))
        if width * int(lowest[1]) > max(_SMALL_AREA, _SPARSEST * filled):
            far = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in (lowest, widest)))
            raise BurstyError(
                f"{name}: a sheet of {filled} filled cells reaches out to {far}; clear the stray "
                "cell, which may hold only a space, or save the table as CSV"
            )
