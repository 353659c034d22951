"""Tokenizing a corpus while keeping what a token store leaves out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bursty.records.document import Document
from bursty.text.store import TokenStore, tokenize


class Metadata(NamedTuple):
    """Lists with an item for each document."""

    names: list[str]
    labels: list[str]
    splits: list[str]
    """`train`, unless the corpus says otherwise."""
    groups: Sequence[str] = ()
    """Empty if the corpus has none."""


def tokenize_corpus(documents: Iterable[Document], tokenizer: str) -> tuple[TokenStore, Metadata]:
    metadata = Metadata([], [], [])

    def noted() -> Iterator[Document]:
        for document in documents:
            if not document.continues:
                metadata.names.append(document.name)
                metadata.labels.append(document.label or "")
                metadata.splits.append(document.split or "train")
            yield document

    return tokenize(noted(), tokenizer), metadata
