"""What a caller may give as text. This is the models' only way to the readers."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from bursty.records.document import Columns, Document, Layout, Reading
from bursty.runtime.errors import BurstyError
from bursty.text.token_ids import Texts


def documents_of(corpus: Texts | Path, remembered: Columns | None = None) -> Texts:
    if isinstance(corpus, os.PathLike):
        from bursty.records.readers import stream_documents

        return stream_documents(corpus, Reading(remembered=remembered))
    if isinstance(corpus, str) and corpus.strip("./") and os.path.exists(corpus):
        raise BurstyError(
            f"{corpus!r} is the name of a file or folder, but a str is taken as text; "
            f"pass Path({corpus!r}) to read it, or [{corpus!r}] for the text"
        )
    return corpus


def with_columns(corpus: Texts | Path) -> tuple[Texts, Columns | None]:
    """The documents, and the columns that the first was read from, for a model to remember."""
    texts, layout = with_layout(corpus)
    return texts, layout.columns if layout else None


def with_layout(corpus: Texts | Path) -> tuple[Texts, Layout | None]:
    """The documents, and the layout of the first."""
    texts = documents_of(corpus)
    first: list[object] = list(texts[:1]) if isinstance(texts, list) else []
    if isinstance(texts, Iterator):
        first = head = list(islice(texts, 1))
        texts = chain(head, texts)
    return texts, first[0].layout if first and isinstance(first[0], Document) else None
