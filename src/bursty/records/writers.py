"""Records out again, whole and in order, with results added.

A table's header and types depend on all its records, so they wait in a temporary file.
"""

import json
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain, compress, count, groupby
from pathlib import Path
from typing import IO, Any, NamedTuple

from bursty.records.cells import spreadsheet_text
from bursty.records.document import LABELLED, UNLABELLED, Document, Layout
from bursty.records.spelling import as_cell, delimited_lines, to_json
from bursty.runtime.errors import BurstyError, listing, log
from bursty.runtime.outputs import PathLike, atomic_write, check_output

SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")


_DECODER = json.JSONDecoder(strict=False)


class Part(NamedTuple):
    """Records of one layout, and a column of results under each name."""

    layout: Layout
    records: list[Any]
    results: dict[str, list[Any]]

    def columns(self) -> dict[str, Sequence[Any]]:
        if self.layout.kind == "json":
            objects = list(map(_DECODER.decode, self.records))
            keys = dict.fromkeys(chain(self.layout.names, *objects))
            return {key: [each.get(key) for each in objects] for key in keys}
        columns = list(zip(*self.records, strict=True)) or [()] * len(self.layout.names)
        return dict(zip(distinct(self.layout.names), columns, strict=True))


class Table(NamedTuple):
    parts: Callable[[], Iterator[Part]]
    headings: dict[str, str]
    """Each column's distinct name, the results' last, and the heading that a CSV gives it."""


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """`names`, with `_2`, `_3` and so on after those that are taken."""
    used, result = set(taken), []
    for name in names:
        result.append(
            next(n for n in chain([name], (f"{name}_{k}" for k in count(2))) if n not in used)
        )
        used.add(result[-1])
    return result


_keys = cache(distinct)


def record_of(document: Document) -> tuple[Layout, Any]:
    if document.layout is not None:
        return document.layout, document.record
    if document.label is None:
        return UNLABELLED, (document.name, document.text)
    return LABELLED, (document.name, document.label, document.text)


def check_records_output(path: PathLike, inputs: Iterable[PathLike | None]) -> None:
    check_output(path, inputs, SUFFIXES)
    if Path(path).suffix.lower() not in ("", *SUFFIXES):
        raise BurstyError(f"{path}: records are written as {', '.join(SUFFIXES)}; choose one")


@contextmanager
def writing_records(path: PathLike) -> Iterator[Callable[..., None]]:
    """A function that takes documents, columns of results, and perhaps a mask of those to keep."""
    headings: dict[str, str] = {}
    added: list[str] = []
    folder = Path(path).resolve().parent if Path(path).suffix else None
    with atomic_write(path) as stream, tempfile.TemporaryFile(dir=folder) as waiting:

        def write(
            documents: Sequence[Document],
            results: Mapping[str, Sequence[Any]],
            keep: Sequence[bool] | None = None,
        ) -> None:
            added[:], start = results, 0
            for layout, run in groupby(map(record_of, documents), lambda pair: pair[0]):
                records = [record for _, record in run]
                own, start = slice(start, start + len(records)), start + len(records)
                kept = [True] * len(records) if keep is None else keep[own]
                columns = {name: list(compress(each[own], kept)) for name, each in results.items()}
                part = Part(layout, list(compress(records, kept)), columns)
                names = tuple(part.columns()) if layout.kind == "json" else layout.names
                spelt = names if layout.kind == "cells" else map(spreadsheet_text, names)
                headings.update(zip(distinct(names), spelt, strict=True))
                pickle.dump(part, waiting)

        yield write
        end, names = waiting.tell(), distinct(added, headings)
        if renamed := [name for name in names if name not in added]:
            log.info(
                "%s: the input has columns named like results, so these are %s",
                path,
                listing(renamed),
            )

        def parts() -> Iterator[Part]:
            waiting.seek(0)
            while waiting.tell() < end:
                part = pickle.load(waiting)
                yield part._replace(results=dict(zip(names, part.results.values(), strict=True)))

        table = Table(parts, headings | {name: name for name in names})
        _WRITERS[Path(path).suffix.lower() or ".csv"](table, stream)


def json_record(layout: Layout, record: Any) -> str:
    if layout.kind == "json":
        return str(record)
    return to_json(dict(zip(_keys(layout.names), record, strict=True)))


def _write_delimited(separator: str, table: Table, stream: IO[bytes]) -> None:
    stream.write(delimited_lines([table.headings.values()], separator).encode(errors="replace"))
    for part in table.parts():
        own = part.columns()
        if part.layout.kind != "cells":
            own = {name: list(map(as_cell, column)) for name, column in own.items()}
        own |= {name: list(map(as_cell, column)) for name, column in part.results.items()}
        columns = (own.get(name, [""] * len(part.records)) for name in table.headings)
        stream.write(
            delimited_lines(zip(*columns, strict=True), separator).encode(errors="replace")
        )


def _write_jsonl(table: Table, stream: IO[bytes]) -> None:
    for layout, records, results in table.parts():
        names = distinct(layout.names) + list(results)
        rows = zip(records, zip(*results.values(), strict=True), strict=True)
        if layout.kind == "json":
            lines = [
                f"{text[:-1]}, {to_json(dict(zip(results, own, strict=True)))[1:]}\n"
                for text, own in rows
            ]
        else:
            lines = [
                to_json(dict(zip(names, (*row, *own), strict=True))) + "\n" for row, own in rows
            ]
        stream.write("".join(lines).encode())


def _write_parquet(table: Table, stream: IO[bytes]) -> None:
    from bursty.records.parquet_writer import write_parquet

    write_parquet(table, stream)


_WRITERS: dict[str, Callable[[Table, IO[bytes]], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}
