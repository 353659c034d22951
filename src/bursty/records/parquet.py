"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import pyarrow
import pyarrow.parquet
import webencodings

from bursty.records.document import Document, Layout, Reading
from bursty.records.tables import SAMPLE_ROWS, chosen, row_documents
from bursty.runtime.errors import BurstyError
from bursty.runtime.streams import PIECE_BYTES, find_encoding


def parquet_documents(file: IO[bytes], name: str, reading: Reading) -> Iterator[Document]:
    def rows(batch: Any) -> Iterator[tuple[Any, ...]]:
        return zip(*(column.to_pylist() for column in batch.columns), strict=True)

    def decoded(value: Any, errors: str = "strict") -> Any:
        if type(value) is not bytes:
            return value
        return webencodings.decode(value, find_encoding(reading.encoding), errors)[0]

    try:
        # Without a buffer size, a whole row group is read at once.
        table = pyarrow.parquet.ParquetFile(file, buffer_size=PIECE_BYTES, pre_buffer=False)
        if not table.metadata.num_rows:
            return
        layout = Layout("values", table.schema_arrow.names, schema=table.schema_arrow)
        sample = [
            [decoded(v, "replace") for v in row] for row in rows(next(table.iter_batches(100)))
        ]
        layout, text, label = chosen(layout, sample, name, reading)
        wanted = None
        if not reading.keeps_records and len(set(layout.names)) == len(layout.names):
            wanted = [layout.names[k] for k in (*text, label) if k is not None]
            text, label = list(range(len(text))), None if label is None else len(text)
        batches = table.iter_batches(SAMPLE_ROWS, columns=wanted, use_threads=False)
        records = (
            (
                number,
                [decoded(row[k]) for k in text],
                None if label is None else decoded(row[label]),
                row,
            )
            for number, row in enumerate(chain.from_iterable(map(rows, batches)), 1)
        )
        yield from row_documents(records, layout, name, reading)
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise BurstyError(
            f"{name}: not a readable Parquet file ({error}); write or download it again"
        ) from None
