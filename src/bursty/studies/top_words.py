"""The words that best tell each class from the rest, and those that give a label away."""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from bursty.documents.telling_words import ClassWords, telling_words
from bursty.evaluation.folds import Folds
from bursty.runtime.arrays import Array
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS

TOP = 10
# A word gives a label away if nearly all of the class's documents have it, hardly any others do,
# and it keeps to one place. A word of the subject, as coffee is of the class coffee, moves about.
_GIVEAWAY_INSIDE, _GIVEAWAY_OUTSIDE, _GIVEAWAY_DOCUMENTS, _GIVEAWAY_IN_PLACE = 0.9, 0.02, 5, 0.8
_COLUMNS = ["corpus", "label", "rank", "word", "share_in_class", "share_elsewhere", "giveaway"]


def top_words(corpus: str, folds: Folds, store: TokenStore) -> pd.DataFrame:
    """Ranked by the share of the class's documents that have a word, less that of the others.

    This describes the whole corpus. No classifier sees it.
    """
    counts, words = folds.whole()
    ids = np.flatnonzero(folds.kept[-1])
    rows = []
    for best in telling_words(counts, folds.labels, ClassWords.lead, TOP, above=-np.inf):
        label, inside, outside = folds.classes[best.label], best.share_inside, best.share_elsewhere
        exclusive = (inside >= _GIVEAWAY_INSIDE) & (outside <= _GIVEAWAY_OUTSIDE)
        exclusive &= best.size >= _GIVEAWAY_DOCUMENTS
        for i, word in enumerate(best.words):
            giveaway = bool(exclusive[i]) and _keeps_its_place(
                ids[word], store.select(folds.labels == best.label)
            )
            rows.append((corpus, label, i + 1, words[word], inside[i], outside[i], giveaway))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _keeps_its_place(word: int, store: TokenStore) -> bool:
    documents = np.split(store.tokens, store.documents[1:-1])
    places = Counter(place for tokens in documents for place in {*_places(word, tokens)})
    return max(places.values()) >= _GIVEAWAY_IN_PLACE * len(documents)


def _places(word: int, tokens: Array) -> Iterator[Hashable]:
    """Each occurrence's distance from either end, and its line up to it, as in `Group: garden`."""
    lines = np.flatnonzero(tokens == BOS)
    for at in np.flatnonzero(tokens == word).tolist():
        start, *later = lines[np.searchsorted(lines, at) - 1 :][:2]
        yield from (at, at - len(tokens))
        # Any word of the subject opens some line of a long text, so then the whole line counts.
        end = at if at - start > 1 else later[0] if later else len(tokens)
        yield tokens[start:end].tobytes()
