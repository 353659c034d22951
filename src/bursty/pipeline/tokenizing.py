"""From a corpus's documents to the stores that every study reads."""

from collections.abc import Iterable, Iterator

import numpy as np

from bursty.corpora.document import Document
from bursty.corpora.streams import read_text
from bursty.errors import BurstyError
from bursty.evaluation.held_out import divide, share_vocabulary
from bursty.evaluation.splits import Labelling
from bursty.text.store import TokenStore, tokenize


def tokenize_labelled(
    documents: Iterable[Document], tokenizer: str
) -> tuple[TokenStore, Labelling]:
    store, headings = _tokenize(documents, tokenizer)
    return store, Labelling(
        labels=[str(document.label) for document in headings],
        names=[document.name for document in headings],
        tested=[document.split == "test" for document in headings],
    )


def tokenize_running_text(
    documents: Iterable[Document], tokenizer: str, min_count: int, vocabulary: str | None
) -> dict[str, TokenStore]:
    """Training, validation and test text. `vocabulary` is a file of the words to know."""
    if vocabulary and min_count > 1:
        raise BurstyError("both a vocabulary and a min_count choose the words; give only one")
    store, headings = _tokenize(documents, tokenizer)
    parts = np.array([document.split or "train" for document in headings])
    words = tokenize(read_text(vocabulary), tokenizer).vocabulary if vocabulary else None
    return share_vocabulary(divide(store, parts, headings[0].name), min_count, words)


def _tokenize(documents: Iterable[Document], tokenizer: str) -> tuple[TokenStore, list[Document]]:
    """The store, and its documents without their text."""
    headings = []

    def noted() -> Iterator[Document]:
        for document in documents:
            if not document.continues:
                headings.append(document._replace(text="", record=None))
            yield document

    return tokenize(noted(), tokenizer), headings
