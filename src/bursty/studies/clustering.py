"""Do clusters found without the labels agree with them?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import rel_entr
from sklearn.metrics import normalized_mutual_info_score

from bursty.documents.clustering import cluster
from bursty.documents.counts import Counts, as_counts
from bursty.documents.telling_words import ClassWords, telling_words
from bursty.documents.weighting import fit_tfidf
from bursty.evaluation.folds import Folds
from bursty.runtime.arrays import Array


def clustering_table(
    corpus: str, folds: Folds, methods: Sequence[str], runs: int, seed: int
) -> pd.DataFrame:
    """NMI over independent runs, each asked for as many clusters as there are classes."""
    counts = as_counts(folds.whole()[0])
    clusters = min(len(folds.classes), int(np.count_nonzero(np.diff(counts.indptr))))
    rows = []
    for method in methods:
        found = [cluster(counts, clusters, method, seed + run).assignments for run in range(runs)]
        scores = pd.Series([nmi(folds.labels, each) for each in found])
        rows.append((corpus, method, scores.mean(), scores.min(), scores.max(), clusters, runs))
    columns = ["corpus", "method", "nmi", "lowest", "highest", "clusters", "runs"]
    return pd.DataFrame(rows, columns=columns)


def nmi(labels: Array | Sequence[str], assignments: Array) -> float:
    """Mutual information over the mean of the two entropies."""
    return float(normalized_mutual_info_score(labels, assignments))


def describe_clusters(
    counts: Counts, assignments: Array, words: Sequence[str], top: int
) -> pd.DataFrame:
    """Each cluster's size, and the words that set it apart.

    Those are its largest terms of KL divergence, times idf so that words like "the" stay out.
    """
    counts = as_counts(counts)

    def divergence(own: ClassWords) -> Array:
        terms = rel_entr(own.inside / own.inside.sum(), own.everywhere / counts.nnz)
        return np.asarray(terms * np.log(len(assignments) / own.everywhere))

    rows = [
        (best.label, best.size, " ".join(words[word] for word in best.words))
        for best in telling_words(counts, assignments, divergence, top)
    ]
    return pd.DataFrame(rows, columns=["cluster", "documents", "words"])


def typical_documents(counts: Counts, assignments: Array) -> list[int]:
    """The row of each cluster that is nearest to its mean, by tf-idf cosine."""
    counts = as_counts(counts)
    vectors = fit_tfidf(counts)(counts)
    members = (np.flatnonzero(assignments == each) for each in np.unique(assignments))
    return [int(rows[(vectors[rows] @ vectors[rows].sum(axis=0)).argmax()]) for rows in members]
