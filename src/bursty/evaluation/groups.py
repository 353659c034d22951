"""The group of each document, such as its author or thread, from a column of its table."""

import json

from bursty.records.cells import plain_name
from bursty.records.document import Document
from bursty.runtime.errors import BurstyError, listing


def group_of(document: Document, column: str) -> str:
    if document.layout is None:
        raise BurstyError(f"{document.name}: is not a row of a table, so it has no {column!r}")
    if document.layout.kind == "json":
        cells = json.loads(document.record, strict=False)
    else:
        cells = dict(zip(document.layout.names, document.record, strict=False))
    names = [name for name in cells if plain_name(name) == plain_name(column)]
    if column not in cells and len(names) != 1:
        raise BurstyError(
            f"{document.name}: has no column {column!r} of groups; it has {listing(list(cells))}"
        )
    value = cells[column if column in cells else names[0]]
    if value is None or not str(value).strip():
        raise BurstyError(f"{document.name}: its {column!r} is empty; give each document a group")
    return str(value).strip()
