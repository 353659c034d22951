"""From hashed features back to words and phrases that a person can read."""

from collections import Counter, defaultdict

import numpy as np

from bursty.documents.classifiers.explain import Evidence
from bursty.documents.classifiers.mix.rows import WORTH, length_scale
from bursty.documents.classifiers.mix.table import key_weights
from bursty.documents.classifiers.mix.tally import generative_weights, tally
from bursty.documents.classifiers.targets import Targets
from bursty.documents.telling_words import ClassWords
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.runtime.lanes import padded
from bursty.text.feature_counts import FeatureCounts
from bursty.text.features import MOST_COUNT, RUNS_OF_2, occurrences, unpacked


def evidence(
    text: Array,
    alphabet: Array,
    table: tuple[Array, Array, Array, Array],
    contrast: Array,
    lower: bool,
) -> list[Evidence]:
    """What each word and pair of words adds to the outputs times `contrast`.

    A run of characters shares its weight equally among the words that it touches.
    """
    contrast = np.pad(contrast, (0, padded(len(contrast)) - len(contrast))).astype(np.float32)
    by_place: dict[tuple[int, int], float] = defaultdict(float)
    for family in np.flatnonzero(table[2]).tolist():
        keys, places, words = occurrences(text, alphabet, family)
        _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        worth = (WORTH[np.minimum(counts, MOST_COUNT)] / counts)[which]
        weights = key_weights(table, keys, contrast) * worth
        weights *= table[2][family] * length_scale(len(keys))
        known = ~np.isnan(weights)
        (starts, ends), weights = unpacked(places[known]), weights[known]
        if family >= RUNS_OF_2:
            starts, ends, weights = _shared_out(starts, ends, weights, words)
        for start, end, weight in zip(
            starts.tolist(), ends.tolist(), weights.tolist(), strict=True
        ):
            by_place[start, end] += weight
    content, found = text.tobytes(), Counter[str]()
    totals: dict[str, float] = defaultdict(float)
    for (start, end), weight in sorted(by_place.items()):
        name = content[start:end].decode()
        name = " ".join(name.lower().split() if lower else filter(None, name.split(" ")))
        totals[name] += weight
        found[name] += 1
    return [Evidence(name, found[name], weight) for name, weight in totals.items()]


def _shared_out(starts: Array, ends: Array, weights: Array, words: Array) -> tuple[Array, ...]:
    word_starts, word_ends = unpacked(words)
    first = np.searchsorted(word_ends, starts, side="right")
    touched = np.searchsorted(word_starts, ends) - first
    which = np.repeat(first - np.cumsum(touched) + touched, touched) + np.arange(touched.sum())
    used = np.unique(which)
    sums = np.bincount(which, np.repeat(weights / touched, touched))
    return word_starts[used], word_ends[used], sums[used]


def top_words(
    content: Array, words: FeatureCounts, targets: Targets, usable: Array, top: int, *, lower: bool
) -> Array:
    """UTF-8 with a line for each class: its most telling words, with spaces between.

    They are ranked by their generative weight, times how much more of the class's documents have
    them than of the others.
    """
    seen = tally(words, targets, usable)
    weights, sizes = generative_weights(seen), targets.members.T @ targets.weights
    lines = []
    for label, size in enumerate(sizes):
        own = slice(*seen.edges[label : label + 2])
        features, others = seen.features[own], max(sizes.sum() - size, 1e-9)
        shares = ClassWords(
            label, max(size, 1e-9), others, features, seen.documents[own], seen.totals[features]
        )
        merits = shares.lead() * weights[own]
        best = np.flatnonzero(merits > 0)
        # A word with capitals comes twice, as it is written and in lower case.
        if len(best) > 2 * top:
            best = np.sort(best[np.argpartition(-merits[best], 2 * top)[: 2 * top]])
        best = best[np.argsort(-merits[best], kind="stable")]
        line = _spaced(content, words.first_places[features[best]]).tobytes().decode()
        names = dict.fromkeys((line.lower() if lower else line).split(" ")[:-1])
        lines.append(" ".join(list(names)[:top]))
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


@kernel
def _spaced(content: Array, places: Array) -> Array:
    """The bytes from each start to its end, with a space after them."""
    size = 0
    for start, end in places:
        size += end - start + 1
    line, size = np.full(size, ord(" "), np.uint8), 0
    for start, end in places:
        for at in range(start, end):
            line[size + at - start] = content[at]
        size += end - start + 1
    return line
