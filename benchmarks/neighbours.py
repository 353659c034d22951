"""The default clustering and similarity against the baselines, on a folder of corpora.

A corpus is two files, NAME.train.* and NAME.test.*, in any format that bursty reads. Only the test
file is used, without its documents of several labels. Words are counted as the commands count them.
A baseline runs twice, on those counts and without English stop words and words seen once, and is
given the better score.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from bursty import Vectorizer
from bursty.documents import clustering, similarity
from bursty.documents.counts import Counts, as_counts, presence
from bursty.records.document import Reading
from bursty.records.readers import read_documents
from bursty.report.typeset import markdown
from bursty.runtime.arrays import Array
from bursty.studies.clustering import nmi
from bursty.text.unspaced import split_unspaced

_TOP, _QUERIES, _FEW = 10, 500, 4


class Corpus:
    def __init__(self, path: Path, most: int) -> None:
        self.name = path.name.partition(".test.")[0]
        read = read_documents(path, Reading(needs_labels=True, several_labels=True))
        read = [each for each in read if len(each.labels) == 1]
        chosen = [read[row] for row in np.random.default_rng(0).permutation(len(read))[:most]]
        texts = [split_unspaced(each.text) for each in chosen]
        self.labels = np.unique([each.labels[0] for each in chosen], return_inverse=True)[1]
        self.counts = as_counts(Vectorizer().fit_transform(texts))
        self.pruned = as_counts(Vectorizer(min_count=2, stop_words="english").fit_transform(texts))

    def scores(
        self, methods: list[str], measure: Callable[[Counts, str], float]
    ) -> dict[str, float]:
        """The default comes first in `methods`, and also runs with each word counted once."""
        default, *baselines = methods
        return {
            "default": measure(self.counts, default),
            "default, no repeats": measure(presence(self.counts), default),
        } | {m: max(measure(self.counts, m), measure(self.pruned, m)) for m in baselines}


def precision(corpus: Corpus) -> dict[str, float]:
    """Precision at 10, of each document among the others."""

    def measure(counts: Counts, method: str) -> float:
        found = similarity.nearest(counts, top=_TOP, method=method).documents
        return float((corpus.labels[found] == corpus.labels[:, None]).mean())

    scores = corpus.scores(list(similarity.METHODS), measure)
    return scores | {"lead over tf-idf": scores["default"] - scores["tf-idf"]}


def finding(corpus: Corpus) -> dict[str, float]:
    """Mean reciprocal rank, within 10, of a document given its random half or four of its words."""
    generator, counts = np.random.default_rng(0), corpus.counts
    long = np.flatnonzero(np.diff(counts.indptr) >= 2 * _FEW)
    sought = generator.permutation(long)[:_QUERIES]

    def queries() -> Iterator[Array]:
        for row in sought:
            own = slice(*counts.indptr[row : row + 2])
            words = counts.indices[own].repeat(counts.data[own].astype(int))
            yield generator.permutation(words)[: len(words) // 2]
            yield generator.choice(counts.indices[own], _FEW, replace=False)

    words = list(queries())
    edges = np.cumsum([0, *map(len, words)])
    shape = len(words), counts.shape[1]
    asked = sparse.csr_array((np.ones(edges[-1]), np.concatenate(words), edges), shape)
    scores = {}
    for method in similarity.DEFAULT, "tf-idf", "bm25":
        hits = (
            similarity.nearest(counts, asked, _TOP, method).documents == sought.repeat(2)[:, None]
        )
        ranks = (hits / np.arange(1, hits.shape[1] + 1)).sum(axis=1)
        scores[f"half: {method}"], scores[f"words: {method}"] = ranks.reshape(-1, 2).mean(axis=0)
    return dict(sorted(scores.items()))


def agreement(corpus: Corpus) -> dict[str, float]:
    """NMI of one run, with as many clusters as classes."""

    def measure(counts: Counts, method: str) -> float:
        found = clustering.cluster(counts, corpus.labels.max() + 1, method)
        return nmi(corpus.labels, found.assignments)

    scores = corpus.scores(list(clustering.METHODS), measure)
    best = max(scores[method] for method in clustering.METHODS if method != clustering.DEFAULT)
    chosen = nmi(corpus.labels, clustering.cluster(corpus.counts).assignments)
    return scores | {"lead over best": scores["default"] - best, "default, own number": chosen}


STUDIES = {study.__name__: study for study in (precision, finding, agreement)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--most", type=int, default=2000, help="documents of each corpus")
    options = parser.parse_args()
    corpora = [Corpus(path, options.most) for path in sorted(options.folder.glob("*.test.*"))]
    if not corpora:
        parser.error(f"{options.folder} has no file named NAME.test.*")
    for study in map(STUDIES.__getitem__, options.only):
        table = 100 * pd.DataFrame({corpus.name: study(corpus) for corpus in corpora}).T
        table.loc["mean"] = table.mean()
        shown = table.map("{:.1f}".format).reset_index(names="corpus")
        print(f"{study.__doc__}\n\n{markdown(shown)}", flush=True)


if __name__ == "__main__":
    main()
