"""Tokenizing a corpus while keeping what a token store leaves out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple

from bursty.records.document import Document
from bursty.records.labels import labels_to_learn
from bursty.text.store import TokenStore, tokenize

_NO_LABEL = "(none)"


class Metadata(NamedTuple):
    """Lists with an item for each document."""

    names: list[str]
    labels: list[str]
    splits: list[str]
    """`train`, unless the corpus says otherwise."""
    groups: Sequence[str] = ()
    """Empty if the corpus has none."""
    label_sets: Sequence[Sequence[str]] = ()
    """Empty unless a document has several labels. `labels` then has each one's main label."""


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


def with_label_sets(metadata: Metadata, documents: Sequence[Document]) -> Metadata:
    """Splitting, and the studies that need one class to a document, go by its commonest label."""
    sets = labels_to_learn(documents)
    if isinstance(sets[0], str):
        return metadata
    trained = [split != "test" for split in metadata.splits]
    sizes = Counter(chain.from_iterable(compress(sets, trained)))
    main = [max(sorted(own), key=sizes.__getitem__, default=_NO_LABEL) for own in sets]
    # Those studies need each class on the training side.
    known = Counter(compress(main, trained))
    main = [label if label in known else known.most_common(1)[0][0] for label in main]
    return metadata._replace(labels=main, label_sets=sets)
