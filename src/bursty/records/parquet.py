"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import pyarrow
import pyarrow.parquet
import webencodings

from bursty.records.document import Document, Layout, Reading
from bursty.records.tables import SAMPLE_ROWS, Documents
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
        layout = Layout("values", tuple(table.schema_arrow.names), schema=table.schema_arrow)
        first = rows(next(table.iter_batches(100)))
        documents = Documents(
            layout, [[decoded(v, "replace") for v in row] for row in first], name, reading
        )
        text, label, wanted = documents.text, documents.label, None
        if not reading.keeps_records and len(set(layout.names)) == len(layout.names):
            wanted = [layout.names[k] for k in (*text, label) if k is not None]
            text, label = list(range(len(text))), None if label is None else len(text)
        batches = table.iter_batches(SAMPLE_ROWS, columns=wanted, use_threads=False)
        for number, row in enumerate(chain.from_iterable(map(rows, batches)), 1):
            texts = (
                decoded(row[text[0]]) if len(text) == 1 else tuple(decoded(row[k]) for k in text)
            )
            yield documents.make(number, texts, None if label is None else decoded(row[label]), row)
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise BurstyError(
            f"{name}: not a readable Parquet file ({error}); write or download it again"
        ) from None
