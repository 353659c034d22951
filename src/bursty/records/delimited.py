"""CSV and TSV: finding the separator, and cutting lines into rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from bursty.records.columns import known_names
from bursty.records.document import Document
from bursty.records.request import Request, log
from bursty.records.tables import SAMPLE_ROWS, Row, header_position, table_documents
from bursty.runtime.errors import BurstyError
from bursty.runtime.streams import MAX_LINE_CHARACTERS

# The tab wins ties, so the commas of a single column stay in its text.
DELIMITERS = "\t,;|"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def delimited_documents(pieces: Iterator[str], name: str, request: Request) -> Iterator[Document]:
    """CSV or TSV, whichever the content is: spreadsheets save both under either name."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    lines = chain.from_iterable(map(_LINE.findall, pieces))
    head = list(islice(lines, SAMPLE_ROWS))
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        delimiter, head[0] = declared[1], "\n"
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _fit(head, candidate, request))
    if delimiter == "\t":
        rows = _tab_separated_rows([*head, *lines], name)
    else:
        rows = _quoted_rows(chain(head, lines), delimiter, name)
    return table_documents(rows, name, request)


def _fit(lines: list[str], delimiter: str, request: Request) -> tuple[int, float, bool]:
    """How well `delimiter` explains the first lines: known column names, then equal widths."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = [cells for cells in islice(reader, 100) if any(map(str.strip, cells))]
    if not rows:
        return 0, 0, False
    start = header_position(rows, request)
    known, width = known_names(rows[start], request), len(rows[start])
    regular = sum(len(cells) == width for cells in rows[start:]) / len(rows[start:])
    # Any character that the file lacks gives one regular column, so real columns come first.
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


def _tab_separated_rows(lines: list[str], name: str) -> Iterator[Row]:
    """Spreadsheets quote cells in TSV. Most programs do not, and there a quote is just text."""
    tabs = {line.count("\t") for line in lines if not line.isspace()}
    if len(tabs) > 1:
        return _quoted_rows(lines, "\t", name)
    plain = ((number, line.removesuffix("\n").split("\t")) for number, line in enumerate(lines, 1))
    try:
        rows = sum(1 for _ in _quoted_rows(lines, "\t", name))
    except BurstyError:
        return plain
    if rows < len(lines) and tabs != {0}:
        log.warning("%s: every line is a whole row, so quotes are read as text", name)
        return plain
    return _quoted_rows(lines, "\t", name)
