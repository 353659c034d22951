"""Clusters that start from the graph of neighbours, and are finished by a mixture of words."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from bursty.documents.counts import Counts, with_values
from bursty.documents.neighbourhoods import Neighbourhoods
from bursty.runtime.arrays import Array
from bursty.runtime.progress import progress

_BACKGROUND = 0.3
"""The share of every cluster's word distribution that is the whole collection's."""
_MOST_WORDS = 20
"""However long a document is, its own words count as at most so many, against its neighbours."""
_STRAY = 0.03
"""Added to each cluster's share of a document's neighbours, so that any cluster can take it."""
_TRIAL_STEPS, _FINAL_STEPS = 3, 7
_SAMPLE, _SAMPLE_PER_CLUSTER = 6000, 40
# Beyond this, eigenvectors cost much and add nothing.
_MOST_SPECTRAL = 64
_MOST_DENSE = 500
_CLUSTERS_AT_ONCE = 32
_RESOLUTION = 0.5
"""Of modularity. At the usual 1 it splits groups that have no parts."""
_NUMBERS = (*range(2, 11), 12, 14, 17, 20, 25, 30, 40, 50, 65, 80, 100)


def fit_mixture(
    fitted: Neighbourhoods, clusters: int, generator: np.random.Generator
) -> tuple[Array, float]:
    """Assignments, and their mean log-likelihood ratio to one cluster, each document left out."""
    starts = progress(list(_spaces(fitted, clusters, generator)), "clustering")
    trials = (
        _refine(fitted, k_means(space, clusters, generator)[0], clusters, _TRIAL_STEPS)
        for space in starts
    )
    best, _ = max(trials, key=lambda trial: trial[1])
    return _refine(fitted, best, clusters, _FINAL_STEPS)


def choose_number(fitted: Neighbourhoods, generator: np.random.Generator) -> int:
    """The number of k-means clusters at which the graph of neighbours is most modular."""
    links = (fitted.graph + fitted.graph.T).tocoo()
    if not links.sum():
        return 1
    shares = links.data / links.data.sum(dtype=np.float64)
    modularity = {1: 1 - _RESOLUTION}
    numbers = [number for number in _NUMBERS if 2 * number <= len(fitted.vectors)]
    for number in progress(numbers, "choosing the number of clusters"):
        found, _ = k_means(fitted.vectors, number, generator, starts=1)
        within = shares[found[links.row] == found[links.col]].sum()
        modularity[number] = (
            within - _RESOLUTION * (np.bincount(found[links.row], shares) ** 2).sum()
        )
    return max(modularity, key=lambda number: round(modularity[number], 6))


def k_means(
    points: Array, clusters: int, generator: np.random.Generator, starts: int = 3
) -> tuple[Array, float]:
    """Assignments to centres fitted on a sample, and minus the mean squared distance to them."""
    sample = generator.permutation(len(points))[: max(_SAMPLE, _SAMPLE_PER_CLUSTER * clusters)]
    model = KMeans(clusters, n_init=starts, random_state=generator.integers(2**31))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(points[sample])  # It warns of fewer distinct points than clusters.
    distances = model.transform(points)
    return _fill_empty(-distances), -float((distances.min(axis=1) ** 2).mean())


def _spaces(
    fitted: Neighbourhoods, clusters: int, generator: np.random.Generator
) -> Iterator[Array]:
    """Points for k-means, of kinds that go wrong in different ways.

    The vectors can give a small, tight group a cluster of its own, which their principal components
    resist. Both favour clusters of one size, and the graph's eigenvectors do not.
    """
    yield from (fitted.vectors, fitted.vectors)
    centred = fitted.vectors - fitted.vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    components = centred @ axes
    yield normalize(components[:, -max(clusters - 1, 2) :])
    yield normalize(components * np.sqrt(np.abs(variances)))
    if clusters <= _MOST_SPECTRAL and fitted.graph.sum():
        leading = _eigenvectors(fitted.graph, clusters + 1, generator)
        yield from (normalize(leading[:, :clusters]), normalize(leading))


def _eigenvectors(graph: Counts, count: int, generator: np.random.Generator) -> Array:
    """The leading ones of the symmetric graph, normalised by its slightly raised degrees."""
    links = graph + graph.T
    degrees = links.sum(axis=1)
    scale = sparse.diags_array((degrees + 0.05 * degrees.mean()) ** -0.5)
    links = scale @ links @ scale
    if len(degrees) <= _MOST_DENSE:
        vectors = np.linalg.eigh(links.toarray())[1]
    else:
        start = generator.random(len(degrees), np.float32)
        vectors = eigsh(links, count, which="LA", tol=1e-2, v0=start)[1]
    return np.asarray(vectors[:, ::-1][:, :count])


def _refine(fitted: Neighbourhoods, found: Array, clusters: int, steps: int) -> tuple[Array, float]:
    """Hard EM, in which the neighbours' clusters are a document's prior."""
    heat = np.maximum(1, fitted.counts.sum(axis=1) / _MOST_WORDS)[:, None]
    evidence = left_out_evidence(fitted.counts, found, clusters)
    for _ in range(steps):
        votes = (fitted.graph @ _membership(found, clusters)).toarray()
        found, previous = _fill_empty(evidence / heat + np.log(votes + _STRAY)), found
        if np.array_equal(found, previous):
            break
        evidence = left_out_evidence(fitted.counts, found, clusters)
    return found, float(evidence[np.arange(len(found)), found].mean())


def _membership(found: Array, clusters: int) -> Counts:
    ones = np.ones(len(found), np.float32)
    return sparse.csr_array((ones, found, np.arange(len(found) + 1)), (len(found), clusters))


def _fill_empty(scores: Array) -> Array:
    """Each document's best cluster. An empty one takes the spare document that loses least."""
    found: Array = scores.argmax(axis=1)
    sizes, best = np.bincount(found, minlength=scores.shape[1]), scores.max(axis=1)
    for empty in np.flatnonzero(sizes == 0):
        moved = np.where(sizes[found] > 1, best - scores[:, empty], np.inf).argmin()
        sizes[found[moved]] -= 1
        found[moved] = empty
    return found


def left_out_evidence(counts: Counts, found: Array, clusters: int) -> Array:
    """[documents, clusters]: log P(document | the cluster's other documents) / P(document)."""
    counts = with_values(counts, counts.data.astype(np.float32))
    by_cluster, lengths = _membership(found, clusters).T.tocsr() @ counts, counts.sum(axis=1)
    by_word, sizes = by_cluster.sum(axis=0), by_cluster.sum(axis=1)
    lift = (1 - _BACKGROUND) / _BACKGROUND * by_word.sum() / np.maximum(by_word, 1)
    evidence = np.empty((len(found), clusters))
    for first in range(0, clusters, _CLUSTERS_AT_ONCE):
        part = slice(first, first + _CLUSTERS_AT_ONCE)
        totals = by_cluster[part].T.toarray(order="C")
        evidence[:, part] = counts @ np.log1p(lift[:, None] * totals / np.maximum(sizes[part], 1))
        rows = np.flatnonzero((found >= part.start) & (found < part.stop))
        members, own = counts[rows], found[rows]
        distinct = np.diff(members.indptr)
        others = totals[members.indices, (own - first).repeat(distinct)] - members.data
        others /= np.maximum(sizes[own] - lengths[rows], 1).repeat(distinct)
        gains = members.data * np.log1p(lift[members.indices] * np.maximum(others, 0))
        evidence[rows, own] = with_values(members, gains).sum(axis=1)
    return np.asarray(evidence + np.log(_BACKGROUND) * lengths[:, None])
