"""Two models for each family, the factors that mix them, and the table of their sum."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from bursty.documents.classifiers.mix import table
from bursty.documents.classifiers.mix.descent import Task, descend, plan
from bursty.documents.classifiers.mix.rows import Rows, lay_out, score_documents
from bursty.documents.classifiers.mix.stacking import stack
from bursty.documents.classifiers.mix.tally import generative_weights, step_sizes, tally
from bursty.documents.classifiers.targets import Targets
from bursty.documents.classifiers.tuning import stratified_folds
from bursty.runtime.arrays import Array
from bursty.runtime.parallel import ordered_map
from bursty.text.copies import first_copies
from bursty.text.feature_counts import FeatureCounts
from bursty.text.features import FAMILIES

_FOLDS = 5
_LARGEST_FOLD = 5000
# Folds are used until they hold this many documents, and this many outside the largest class.
_ENOUGH, _ENOUGH_OF_THE_REST = 1200, 300
_MOST_HELD_OUT_SCORES = 1 << 21


class Settings(NamedTuple):
    epochs: int
    min_count: int
    most_bytes: float
    seed: int | None


class Pair(NamedTuple):
    """A family's discriminative model and its generative one, in the same rows."""

    rows: Rows
    trained: Array
    bias: Array
    generative: Array
    frequencies: Array


class Mix(NamedTuple):
    table: table.Table
    held_rows: Array
    held_scores: Array
    """[held-out documents, outputs], from models that were trained without them."""
    factors: Array
    """[families, 2]: on the discriminative model and on the generative one."""


def train(
    families: Mapping[int, FeatureCounts], targets: Targets, copies: Array, settings: Settings
) -> Mix:
    """`copies` gives each document's first copy, so that copies are held out together."""
    usable = {
        family: usable_features(each, settings.min_count) for family, each in families.items()
    }
    # The largest first, so that the threads finish together.
    order = sorted(families, key=lambda family: -len(families[family].features))

    def held_out_scores(job: tuple[tuple[Targets, Task, Array], int]) -> Array:
        (part, task, held), family = job
        pair = _fit_pair(families[family], part, task, usable[family])
        both = (pair.trained, pair.generative)
        scores = np.array([score_documents(families[family], held, pair.rows, w) for w in both])
        scores[0, :, : len(pair.bias)] += pair.bias
        return scores[:, :, : len(pair.bias)]

    folds = list(_folds(targets, copies, settings))
    priors = targets.prior_scores()
    offsets = np.array([priors] if targets.compete else [priors, np.ones_like(priors)])
    held = np.concatenate([np.zeros(0, int), *(rows for _, _, rows in folds)])
    if folds:
        parts = list(ordered_map(held_out_scores, product(folds, order)))
        scores = np.hstack(
            [np.vstack(parts[at : at + len(order)]) for at in range(0, len(parts), len(order))]
        )
        truth = targets.outputs()[held].toarray() > 0
        factors, shifts = stack(scores, offsets, truth, targets.weights[held], targets.compete)
        bias = shifts @ offsets
        held_scores = np.einsum("m,mdk->dk", factors, scores) + bias
    else:
        factors, bias = np.tile([0.5, 0.25], len(order)) / len(order), np.zeros(len(priors))
        held_scores = np.zeros((0, len(priors)))
    by_family = np.zeros((len(FAMILIES), 2))
    by_family[order] = factors.reshape(-1, 2)
    whole = plan(targets, settings.epochs, settings.seed)

    def final(family: int) -> tuple[table.Family, Array]:
        pair = _fit_pair(families[family], targets, whole, usable[family])
        weights, generative = pair.trained, pair.generative
        weights *= np.float32(by_family[family, 0])
        generative *= np.float32(by_family[family, 1])
        weights += generative
        compacted = table.compact(families[family].keys, pair.frequencies, pair.rows, weights)
        return compacted, by_family[family, 0] * pair.bias

    order = [family for family in order if by_family[family].any()] or order
    compacted: list[table.Family | None] = [None] * len(by_family)
    for family, (part, own) in zip(order, ordered_map(final, order), strict=True):
        compacted[family], bias = part, bias + own
    built = table.build(compacted, np.array([bias, priors]), settings.most_bytes)
    return Mix(built, held, held_scores, by_family)


def usable_features(counts: FeatureCounts, min_count: int) -> Array:
    if min_count == 1:
        return np.ones(len(counts.keys), bool)
    return np.bincount(counts.features, counts.counts, len(counts.keys)) >= min_count


def _fit_pair(counts: FeatureCounts, targets: Targets, task: Task, usable: Array) -> Pair:
    seen = tally(counts, targets, usable)
    steps, frequencies = step_sizes(seen), seen.totals
    rows, generative = lay_out(seen, targets.n_outputs, generative_weights(seen))
    del seen
    bias = targets.prior_scores()
    trained = np.zeros(len(generative), np.float32)
    descend(counts, task, rows, steps, (trained, bias))
    return Pair(rows, trained, bias, generative, frequencies)


def _folds(
    targets: Targets, copies: Array, settings: Settings
) -> Iterator[tuple[Targets, Task, Array]]:
    """What to train on and what is held out, for no more folds than the mix needs."""
    weighty = np.flatnonzero(targets.weights)
    strata = np.unique(targets.strata()[weighty], return_inverse=True)[1]
    copies = first_copies(copies[weighty].tolist())
    outside_largest = strata != np.bincount(strata).argmax()
    most = max(_MOST_HELD_OUT_SCORES // targets.n_outputs, 200)
    n_folds = max(_FOLDS, len(strata) // min(_LARGEST_FOLD, most))
    total = of_the_rest = 0
    folds = stratified_folds(copies, strata, n_folds, settings.seed)
    for _, (kept, held) in zip(range(_FOLDS), folds, strict=False):
        part = targets.only(weighty[kept])
        yield part, plan(part, settings.epochs, settings.seed), weighty[held]
        total, of_the_rest = total + len(held), of_the_rest + outside_largest[held].sum()
        if total >= most or (total >= _ENOUGH and of_the_rest >= _ENOUGH_OF_THE_REST):
            return
