"""The forms in which `bursty lm score` prints a batch of rows."""

import json
import re
from collections.abc import Mapping
from functools import cache
from json.encoder import encode_basestring
from typing import cast

import numpy as np

from bursty.lm.rows import Lines, Rows
from bursty.records.document import Document
from bursty.records.spelling import to_json
from bursty.records.writers import json_record
from bursty.runtime.arrays import Array
from bursty.runtime.errors import log
from bursty.text.joining import Coded, joined, six_decimals

Results = Mapping[str, Array | Coded]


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


def tokens(rows: Rows, as_json: bool, named: bool) -> str:
    """If `named`, each row ends in its record's name. JSON always has it."""
    spellings, codes = cast(Coded, rows.results["token"])
    scores = np.asarray(rows.results["log10_probability"])
    names = cast(Lines, rows.source).names() if named or as_json else []
    if as_json:
        known = np.asarray(rows.results["known"], np.int8)
        starts = [f'{{"token": {encode_basestring(s)}, "log10_probability": ' for s in spellings]
        columns = [
            Coded(starts, codes),
            *six_decimals(scores, '"-inf"'),
            Coded([', "known": false', ', "known": true'], known),
            Coded([f', "name": {encode_basestring(name)}}}\n' for name in names], rows.places),
        ]
    else:
        ends_sentence = np.diff(rows.places, append=-1) != 0
        if "</s>" in spellings:
            ends_sentence |= codes == spellings.index("</s>")
        columns = [*six_decimals(scores, "-inf"), Coded([f"\t{s}" for s in spellings], codes)]
        columns += [Coded([f"\t{name}" for name in names], rows.places)] * named
        columns.append(Coded(["\n", "\n\n"], ends_sentence.astype(np.int8)))
    return joined(column.spans() for column in columns).decode()


def _placeholder(column: Array | Coded) -> str:
    return "%s" if isinstance(column, Coded) else "%.6f" if column.dtype.kind == "f" else "%d"


def _tabbed(results: Results) -> str:
    template = "\t".join(map(_placeholder, results.values())) + "\n"
    rows = zip(*(column.tolist() for column in results.values()), strict=True)
    return "".join([template % row for row in rows])


def _members(results: Results) -> list[str]:
    """For each row, the members of a JSON object without its braces."""
    fields, columns = [], []
    for name, column in results.items():
        values, placeholder = column.tolist(), _placeholder(column)
        if isinstance(column, Coded) or column.dtype == bool:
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
