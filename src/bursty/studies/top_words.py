"""The words that best tell each class from the rest, and those that give a label away."""

import numpy as np
import pandas as pd
from scipy import sparse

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
    documents = len(folds.labels)
    members = sparse.csr_matrix((np.ones(documents), (folds.labels, np.arange(documents))))
    having = (members @ counts.sign()).sorted_indices()
    in_all = np.asarray(having.sum(axis=0)).ravel()
    rows = []
    for label, size, own in zip(folds.classes, np.bincount(folds.labels), having, strict=True):
        inside, outside = own.data / size, (in_all[own.indices] - own.data) / (documents - size)
        giveaway = (inside >= _GIVEAWAY_INSIDE) & (outside <= _GIVEAWAY_OUTSIDE)
        giveaway &= size >= _GIVEAWAY_DOCUMENTS
        for rank, i in enumerate(np.argsort(outside - inside, kind="stable")[:TOP], 1):
            word = words[own.indices[i]]
            rows.append((corpus, label, rank, word, inside[i], outside[i], giveaway[i]))
    return pd.DataFrame(rows, columns=_COLUMNS)
