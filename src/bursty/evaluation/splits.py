"""Dividing labelled documents into training and test sides."""

import logging
from typing import NamedTuple

import numpy as np

from bursty.documents.splitting import Strata
from bursty.evaluation.folds import Folds
from bursty.evaluation.metadata import Metadata
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.text.bags import choose_columns, count_matrix
from bursty.text.copies import first_equal_rows
from bursty.text.store import TokenStore


class RandomSplits(NamedTuple):
    splits: int
    test_share: float
    seed: int


def make_folds(
    store: TokenStore,
    metadata: Metadata,
    random: RandomSplits | None,
    *,
    min_count: int,
    min_length: int,
    stop_words: str | list[str] | None,
) -> Folds:
    """Random splits, or with no `random` the corpus's own."""
    classes = sorted(set(metadata.labels))
    if len(classes) < 2:
        raise BurstyError(
            f"{metadata.names[0]}: this and every other document has the label "
            f"{classes[0]!r}; a comparison needs two classes or more"
        )
    numbers = {name: number for number, name in enumerate(classes)}
    labels = np.array([numbers[label] for label in metadata.labels])
    counts = count_matrix(store)
    fixed = random is None
    originals = first_equal_rows(counts)
    if random is None:
        tested = np.array([metadata.splits]) == "test"
        _check_fixed_split(labels, tested[0], metadata)
        _check_test_is_new(originals, tested[0], metadata)
    else:
        strata = Strata(labels, originals, favour_small=True)
        _check_class_sizes(labels, strata, metadata)
        if copies := np.count_nonzero(originals != np.arange(len(labels))):
            logging.getLogger("bursty").warning(
                "%d documents have the same words as an earlier one; "
                "copies stay on one side of every split",
                copies,
            )
        rngs = [np.random.default_rng([random.seed, split]) for split in range(random.splits)]
        tested = np.array([strata.hold_out(random.test_share, rng) for rng in rngs])

    kept = np.zeros((len(tested) + 1, counts.shape[1]), bool)
    for row, training in zip(kept, [*~tested, np.ones(len(labels), bool)], strict=True):
        row[
            choose_columns(counts[training], store.vocabulary, min_count, min_length, stop_words)
        ] = 1
        if not row.any():
            raise BurstyError(
                "no word is left in the training documents; check the text column, "
                "and the protocol's tokenizer, min_count, min_length and stop_words"
            )
    return Folds(counts, store.vocabulary.words, labels, classes, tested, kept, fixed)


def _check_class_sizes(labels: Array, strata: Strata, metadata: Metadata) -> None:
    small = [int(np.argmax(labels == c)) for c in np.flatnonzero(strata.groups_per_class < 2)]
    if small:
        others = ", ".join(repr(metadata.labels[document]) for document in small[1:11])
        raise BurstyError(
            f"{metadata.names[small[0]]}: the class {metadata.labels[small[0]]!r} is too small "
            "to be tested: it needs two different documents of its own, one to train on and one "
            "to test; add documents, merge it with another class or remove it"
            + (f" ({len(small) - 1} more are too small, such as {others})" if others else "")
        )


def _check_fixed_split(labels: Array, tested: Array, metadata: Metadata) -> None:
    if not tested.any():
        raise BurstyError("the protocol's `splits` is `fixed`, but there are no test documents")
    untrained = np.flatnonzero(~np.isin(labels, labels[~tested]))
    if len(untrained):
        raise BurstyError(
            f"{metadata.names[untrained[0]]}: no training document has the label "
            f"{metadata.labels[untrained[0]]!r}; add one, or remove this test document"
        )


def _check_test_is_new(originals: Array, tested: Array, metadata: Metadata) -> None:
    """Published splits share a few documents, so only a whole side that repeats is refused."""
    train, test = set(originals[~tested]), set(originals[tested])
    if test <= train or train <= test:
        raise BurstyError(
            f"{metadata.names[np.argmax(tested)]}: the test documents repeat the training "
            "documents, which would reward memorising; give others, or leave them out to have "
            "some held out"
        )
