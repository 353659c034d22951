"""The forms in which `bursty lm score` prints a batch of rows."""

import json
import re
from collections.abc import Mapping
from functools import cache
from json.encoder import encode_basestring
from typing import cast

import numpy as np

from bursty.lm.rows import Column, Lines, Rows
from bursty.records.document import Document
from bursty.records.spelling import to_json
from bursty.records.writers import json_record
from bursty.runtime.arrays import Array
from bursty.runtime.errors import log
from bursty.text.joining import column_of, joined, six_decimals
from bursty.text.spans import BLANKS, Spans, split

Results = Mapping[str, Column]


def selected(rows: Rows, kept: Array) -> str:
    """Lines or records as they came."""
    places = rows.places[kept].tolist()
    if isinstance(source := rows.source, Lines):
        texts = source.texts()
        return "".join([f"{texts[place]}\n" for place in places])
    return "".join([f"{_record(source[place], 'text')}\n" for place in places])


def lines(rows: Rows, as_json: bool) -> str:
    """Row N is line N, so its number goes without saying."""
    results = {name: column for name, column in rows.results.items() if name != "line"}
    return "".join([f"{{{row}}}\n" for row in _members(results)]) if as_json else _tabbed(results)


def words(rows: Rows, header: bool) -> str:
    results = {"line": cast(Lines, rows.source).numbers[rows.places], **rows.results}
    return ("\t".join(results) + "\n") * header + _tabbed(results)


def records(rows: Rows) -> str:
    """Each record as JSON, with its results added."""
    taken = re.compile(f'"({"|".join(rows.results)})"')

    def with_results(document: Document, members: str) -> str:
        record, layout = _record(document), document.layout
        if layout is not None and layout.kind != "json" and "name" not in layout.names:
            members = f'"name": {to_json(document.name)}, {members}'
        if taken.search(record) and json.loads(record, strict=False).keys() & rows.results.keys():
            _note_nesting()
            return f'{{"record": {record}, {members}}}\n'
        return f"{record[:-1]}, {members}}}\n"

    return "".join(map(with_results, rows.records(), _members(rows.results)))


def tokens(rows: Rows, as_json: bool, named: bool) -> memoryview:
    """If `named`, each row ends in its record's name. JSON always has it."""
    spelt, source = cast(Spans, rows.results["token"]), cast(Lines, rows.source)
    scores = np.asarray(rows.results["log10_probability"])
    if as_json:
        # No token holds a space, so they can be escaped all at once.
        escaped = split(
            encode_basestring(str(joined([spelt, b" "]), "utf-8"))[1:-1].encode(), BLANKS
        )
        known = column_of(["false", "true"], np.asarray(rows.results["known"], np.int8))
        names = column_of(list(map(encode_basestring, source.names())), rows.places)
        columns: list[Spans | bytes] = [b'{"token": "', escaped, b'", "log10_probability": ']
        columns += six_decimals(scores, b'"-inf"'), b', "known": ', known, b', "name": ', names
        return joined([*columns, b"}\n"])
    columns = [six_decimals(scores, b"-inf"), b"\t", spelt]
    if named:
        columns += b"\t", column_of(source.names(), rows.places)
    ends_sentence = (np.diff(rows.places, append=-1) != 0) | spelt.equal_to(b"</s>")
    return joined([*columns, column_of(["\n", "\n\n"], ends_sentence.view(np.int8))])


def _placeholder(column: Array) -> str:
    return {"O": "%s", "f": "%.6f"}.get(column.dtype.kind, "%d")


def _tabbed(results: Results) -> str:
    columns = list(map(np.asarray, results.values()))
    template = "\t".join(map(_placeholder, columns)) + "\n"
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return "".join([template % row for row in rows])


def _members(results: Results) -> list[str]:
    """For each row, the members of a JSON object without its braces."""
    fields, columns = [], []
    for name, column in zip(results, map(np.asarray, results.values()), strict=True):
        values, placeholder = column.tolist(), _placeholder(column)
        if column.dtype.kind in "Ob":
            values, placeholder = list(map(to_json, values)), "%s"
        elif not (is_finite := np.isfinite(column)).all():
            pairs = zip(values, is_finite.tolist(), strict=True)
            values = [placeholder % value if fits else to_json(value) for value, fits in pairs]
            placeholder = "%s"
        fields.append(f'"{name}": {placeholder}')
        columns.append(values)
    template = ", ".join(fields)
    return [template % row for row in zip(*columns, strict=True)]


def _record(document: Document, *fields: str) -> str:
    """A record as it came; for a file, an object of its name, its label and these fields."""
    if document.layout is not None:
        return json_record(document.layout, document.record)
    values = {name: getattr(document, name) for name in ("name", "label", *fields)}
    return to_json({name: value for name, value in values.items() if value is not None})


@cache
def _note_nesting() -> None:
    log.info('records that have a field named like a score are printed whole under "record"')
