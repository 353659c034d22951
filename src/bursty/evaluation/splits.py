"""Dividing labelled documents into training and test sides."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bursty.evaluation.folds import Folds
from bursty.evaluation.headings import Headings
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.text.bags import choose_columns, count_matrix
from bursty.text.copies import bags, first_copies
from bursty.text.store import TokenStore


class RandomSplits(NamedTuple):
    splits: int
    test_share: float
    seed: int


def make_folds(
    store: TokenStore,
    headings: Headings,
    random: RandomSplits | None,
    *,
    min_count: int,
    min_length: int,
    stop_words: str | list[str] | None,
) -> Folds:
    """Random splits, or with no `random` the corpus's own."""
    classes = sorted(set(headings.labels))
    if len(classes) < 2:
        raise BurstyError(
            f"{headings.names[0]}: this and every other document has the label "
            f"{classes[0]!r}; a comparison needs two classes or more"
        )
    numbers = {name: number for number, name in enumerate(classes)}
    labels = np.array([numbers[label] for label in headings.labels])
    counts = count_matrix(store)
    fixed = random is None
    if random is None:
        tested = np.array([headings.splits]) == "test"
        _check_fixed_split(labels, tested[0], headings)
    else:
        originals = first_copies(bags(counts))
        _check_class_sizes(labels, originals, headings)
        if copies := np.count_nonzero(originals != np.arange(len(labels))):
            logging.getLogger("bursty").warning(
                "%d documents have the same words as an earlier one; "
                "copies stay on one side of every split",
                copies,
            )
        rngs = [np.random.default_rng([random.seed, split]) for split in range(random.splits)]
        tested = np.array([random_split(labels, originals, random.test_share, r) for r in rngs])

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


def random_split(
    labels: Array, originals: Array, test_share: float, rng: np.random.Generator
) -> Array:
    """A stratified test mask. Copies go together, and every class is on both sides."""
    sizes = np.bincount(originals, minlength=len(labels))
    tested = np.zeros(len(labels), bool)
    for groups in _groups_by_class(labels, originals):
        shuffled = rng.permutation(groups)
        totals = np.cumsum(sizes[shuffled])
        last = np.abs(totals[:-1] - test_share * totals[-1]).argmin()
        tested[shuffled[: last + 1]] = True
    return np.asarray(tested[originals])


def _groups_by_class(labels: Array, originals: Array) -> Sequence[Array]:
    """Each class's distinct documents. One posted to several classes counts for the smallest."""
    smallest_first = np.argsort(np.bincount(labels)[labels], kind="stable")
    groups, member = np.unique(originals[smallest_first], return_index=True)
    owners = labels[smallest_first[member]]
    return [groups[owners == label] for label in range(labels.max() + 1)]


def _check_class_sizes(labels: Array, originals: Array, headings: Headings) -> None:
    groups = _groups_by_class(labels, originals)
    small = [int(np.argmax(labels == label)) for label, own in enumerate(groups) if len(own) < 2]
    if small:
        others = ", ".join(repr(headings.labels[document]) for document in small[1:11])
        raise BurstyError(
            f"{headings.names[small[0]]}: the class {headings.labels[small[0]]!r} is too small "
            "to be tested: it needs two different documents of its own, one to train on and one "
            "to test; add documents, merge it with another class or remove it"
            + (f" ({len(small) - 1} more are too small, such as {others})" if others else "")
        )


def _check_fixed_split(labels: Array, tested: Array, headings: Headings) -> None:
    if not tested.any():
        raise BurstyError("the protocol's `splits` is `fixed`, but there are no test documents")
    untrained = np.flatnonzero(~np.isin(labels, labels[~tested]))
    if len(untrained):
        raise BurstyError(
            f"{headings.names[untrained[0]]}: no training document has the label "
            f"{headings.labels[untrained[0]]!r}; add one, or remove this test document"
        )
