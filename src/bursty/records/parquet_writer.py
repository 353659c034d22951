"""Records as Parquet, each column in the type that holds all its values."""

from collections.abc import Sequence
from typing import IO, TYPE_CHECKING, Any

import pyarrow
import pyarrow.parquet

from bursty.records.spelling import as_text
from bursty.runtime.errors import BurstyError, listing, log

if TYPE_CHECKING:
    from bursty.records.writers import Table

_MISFIT = (pyarrow.ArrowException, OverflowError, TypeError)


def write_parquet(table: "Table", stream: IO[bytes]) -> None:
    types, mixed = dict.fromkeys(table.headings, pyarrow.null()), set()
    metadata = None
    for part in table.parts():
        own = part.columns()
        stated = dict(zip(own, part.layout.schema.types, strict=True)) if part.layout.schema else {}
        metadata = metadata or (part.layout.schema and part.layout.schema.metadata)
        for name, values in (own | part.results).items():
            try:
                types[name] = _common(types[name], stated.get(name) or pyarrow.array(values).type)
            except _MISFIT:
                mixed.add(name)
    if mixed:
        log.info("written as text, since their values differ in type: %s", listing(sorted(mixed)))
    schema = pyarrow.schema(types | dict.fromkeys(mixed, pyarrow.string()), metadata)
    try:
        with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
            for part in table.parts():
                own = part.columns() | part.results
                empty: Sequence[None] = [None] * len(part.records)
                columns = {name: own.get(name, empty) for name in types}
                columns |= {name: list(map(as_text, columns[name])) for name in mixed}
                writer.write_table(pyarrow.table(columns, schema))
    except (*_MISFIT, UnicodeEncodeError) as error:
        raise BurstyError(f"Parquet cannot hold these records ({error}); write .jsonl") from None


def _common(first: Any, second: Any) -> Any:
    schemas = [pyarrow.schema([("", each)]) for each in (first, second)]
    return pyarrow.unify_schemas(schemas, promote_options="permissive").types[0]
