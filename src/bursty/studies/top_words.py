"""The words that best tell each class from the rest, and those that give a label away."""

import numpy as np
import pandas as pd

from bursty.documents.telling_words import ClassWords, telling_words
from bursty.evaluation.folds import Folds

TOP = 10
# A word gives a label away if nearly all of the class's documents have it, and hardly any others.
_GIVEAWAY_INSIDE, _GIVEAWAY_OUTSIDE, _GIVEAWAY_DOCUMENTS = 0.9, 0.02, 5
_COLUMNS = ["corpus", "label", "rank", "word", "share_in_class", "share_elsewhere", "giveaway"]


def top_words(corpus: str, folds: Folds) -> pd.DataFrame:
    """Ranked by the share of the class's documents that have a word, less that of the others.

    This describes the whole corpus. No classifier sees it.
    """
    counts, words = folds.whole()
    rows = []
    for best in telling_words(counts, folds.labels, ClassWords.lead, TOP, above=-np.inf):
        label, inside, outside = folds.classes[best.label], best.share_inside, best.share_elsewhere
        giveaway = (inside >= _GIVEAWAY_INSIDE) & (outside <= _GIVEAWAY_OUTSIDE)
        giveaway &= best.size >= _GIVEAWAY_DOCUMENTS
        for i, word in enumerate(best.words):
            rows.append((corpus, label, i + 1, words[word], inside[i], outside[i], giveaway[i]))
    return pd.DataFrame(rows, columns=_COLUMNS)
