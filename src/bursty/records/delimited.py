"""CSV and TSV: the separator, the quotes, and the rows."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

from bursty.records.cells import Column, columns_of, has_words, most
from bursty.records.document import Document, Reading
from bursty.records.header import known_names, title_rows
from bursty.records.tables import PAUSED, Row, sheet_documents
from bursty.runtime.errors import BurstyError, NeedsSetting, Remedy
from bursty.runtime.streams import MAX_LINE_CHARACTERS, unix_lines

_SAMPLE_CHARACTERS = 200_000
_NO_SEPARATOR = "\x1f"
_QUOTED = re.compile(r' *"([^"]|"")*" *')
_AS_TEXT = Remedy("quotes", False, "if quotes are ordinary characters in this file")


class Fit(NamedTuple):
    """What the first rows are like when cut at one separator."""

    separator: str
    is_named: bool
    """The header has a usual name; or two, if it could be a sentence."""
    is_spaced: bool
    """A space mostly follows the separator, as it follows punctuation."""
    has_title: bool
    regular: list[bool]
    """For each row under the first, whether it is as wide."""

    @property
    def is_regular(self) -> bool:
        return most(self.regular) or not self.regular


def _first_rows(start: str, separator: str) -> list[list[str]]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    rows = csv.reader(
        io.StringIO(start[:_SAMPLE_CHARACTERS], ""), delimiter=separator, skipinitialspace=True
    )
    return list(islice((cells for cells in rows if "".join(cells).strip()), 200))


def fits(start: str, reading: Reading) -> Iterator[Fit]:
    """Each separator under which `start` has several columns."""
    start = start[:_SAMPLE_CHARACTERS]
    for mark in "\t,;|":
        if mark in start and (rows := _first_rows(start, mark)):
            top = title_rows(rows, reading)
            header, *body = rows[top:]
            is_spaced = mark != "\t" and 2 * start.count(f"{mark} ") > start.count(mark)
            # A line of verse may open with "Content, I".
            is_prose = is_spaced or any(has_words(cell, 4) for cell in header)
            is_named = known_names(header, reading) > is_prose
            if len(header) > 1:
                yield Fit(mark, is_named, is_spaced, top > 0, [len(r) == len(header) for r in body])


def _separator(start: str, usual: str, name: str, reading: Reading) -> str:
    """Spreadsheets save any of the four under either suffix."""
    found = [
        fit
        for fit in fits(start, reading)
        # The commas of a single column of prose are no separators.
        if fit.is_named or not fit.is_spaced or not (fit.has_title or usual == "\t")
    ]
    regular = [fit for fit in found if fit.is_regular]
    best = [fit for fit in regular if fit.is_named] or regular
    if len(best) > 1 and best[0].separator != "\t":
        raise NeedsSetting(
            f"{name}: its rows are regular when cut at any of {[fit.separator for fit in best]}",
            *(Remedy("separator", fit.separator) for fit in best),
        )
    # The reader will name the row that does not fit.
    best += [fit for fit in found if fit.is_named or fit.separator == usual or not fit.is_spaced]
    return best[0].separator if best else _NO_SEPARATOR


def delimited_documents(pieces: Iterator[str], name: str, reading: Reading) -> Iterator[Document]:
    start = next(pieces, "")
    mark = {"tab": "\t", "\\t": "\t"}.get(reading.separator or "", reading.separator)
    if declared := re.match(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', start):
        mark, start = mark or declared[1], start[declared.end() :]
    mark = mark or _separator(start, "\t" if reading.format == "tsv" else ",", name, reading)
    if len(mark) != 1 or mark in '"\r\n':
        raise BurstyError(f"a separator is one character, or `tab`; not {mark!r}")
    return sheet_documents(_rows(start, pieces, mark, name, reading.quotes), name, reading)


def _rows(
    start: str, rest: Iterator[str], mark: str, name: str, quotes: bool | None
) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    pieces = chain([start], rest)
    paused = False

    def lines(texts: Iterator[str]) -> Iterator[str]:
        nonlocal paused
        for text in texts:
            paused = not text
            yield from io.StringIO(text, "") if text else [""]

    def readers() -> Iterator[Any]:
        # Until a quote comes, every way of reading quotes gives the same rows.
        for piece in pieces:
            if '"' not in piece:
                yield csv.reader(lines(iter([piece])), delimiter=mark)
            elif quotes is False or (quotes is None and _quotes_are_text(piece, mark)):
                yield csv.reader(
                    lines(chain([piece], pieces)), delimiter=mark, quoting=csv.QUOTE_NONE
                )
            elif _is_padded(piece, mark):
                closing = re.compile(rf'(?<!")((?:"")*") +(?=[{re.escape(mark)}\r\n]|$)')
                tight = (closing.sub(r"\1", text) for text in chain([piece], pieces))
                yield csv.reader(lines(tight), delimiter=mark, strict=True, skipinitialspace=True)
            else:
                yield csv.reader(lines(chain([piece], pieces)), delimiter=mark, strict=True)

    columns = cache(lambda width: columns_of(_first_rows(start, mark), width))
    number = 0
    try:
        for reader in readers():
            line = 0
            for cells in reader:
                if paused:
                    yield PAUSED
                    continue
                number, line = number + 1, line + 1
                if reader.line_num > line:
                    line = reader.line_num
                    if quotes is None and _swallows_rows(cells, mark, columns(len(cells))):
                        raise NeedsSetting(
                            f"{name}: row {number} has a quoted cell whose lines are whole rows, "
                            "so a stray quote may have merged them",
                            *(_AS_TEXT, Remedy("quotes", True, "if the cell is right")),
                        )
                if any(map(str.strip, cells)):
                    yield number, cells
    except csv.Error as error:
        raise NeedsSetting(
            f"{name}: row {number + 1} has a quote that is not closed where its cell ends "
            f'({error}); put the whole cell in quotes, and write each quote inside it as ""',
            _AS_TEXT,
        ) from None


def _quotes_are_text(piece: str, mark: str) -> bool:
    """Most programs do not quote TSV: every line is then a row, with quotes anywhere in it."""
    if mark != "\t":
        return False
    lines = unix_lines(piece).split("\n")
    first = next(k for k, line in enumerate(lines) if '"' in line)
    rows = [line.split(mark) for line in lines[max(first - 1, 0) :] if line.strip()]
    stray = ('"' in cell and not _QUOTED.fullmatch(cell) for cells in rows for cell in cells)
    return len(set(map(len, rows))) == 1 and any(stray)


def _is_padded(piece: str, mark: str) -> bool:
    """Whether spaces stand between quoted cells and their separators, as people type them."""
    ends = re.escape(mark) + "\r\n"
    cells = re.findall(
        f'(?<![^{ends}])( *)"[^"]*(?:""[^"]*)*"( *)(?![^{ends}])', piece[:_SAMPLE_CHARACTERS]
    )
    return any(map(any, cells))


def _swallows_rows(cells: list[str], mark: str, columns: Sequence[Column]) -> bool:
    """Whether, without its quotes, a row would be several rows that suit the columns."""
    lines = [line for line in unix_lines(mark.join(cells)).split("\n") if line]
    if len(lines) < 2 or any(line.count(mark) != len(cells) - 1 for line in lines):
        return False
    rows = [line.split(mark) for line in lines]
    short = [k for k, cell in enumerate(cells) if "\n" not in unix_lines(cell)]
    return any(sum(columns[k].could_hold(row[k]) for row in rows) > 1 for k in short)
