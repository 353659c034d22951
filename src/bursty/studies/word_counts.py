"""How often a word occurs in a document: as observed, and as a multinomial and a DCM predict."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bursty.documents.counts import as_counts, presence, with_values
from bursty.documents.dcm_fit import fit_alpha
from bursty.documents.rising import log_rise
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.jit import kernel

MAX_COUNT = 30
# The rank of each band's first word, by frequency.
BANDS = {"common": 0, "average": 500, "rare": 5500}
# A DCM this precise is the multinomial, to far more digits than a table shows.
_MULTINOMIAL_PRECISION = 1e15


class WordCounts:
    """One multinomial and one DCM, fitted by maximum likelihood to all of `counts`."""

    def __init__(self, counts: object, words: Sequence[str]) -> None:
        checked = as_counts(counts)
        totals = checked.sum(axis=0)
        by_frequency = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        if not len(by_frequency):
            raise BurstyError("the documents have no words; check the text column and stop words")
        self.counts = as_counts(checked[:, by_frequency])
        self.words = [words[column] for column in by_frequency]
        self.totals = totals[by_frequency]
        self.models = {
            "multinomial": self.totals * (_MULTINOMIAL_PRECISION / self.totals.sum()),
            "dcm": fit_alpha(self.counts),
        }

    def bands(self) -> pd.DataFrame:
        """P(exactly `count` occurrences), averaged over a band's words and all documents."""
        edges = [*BANDS.values(), len(self.words)]
        tables = [
            self._distribution(slice(start, end)).assign(band=band)
            for band, start, end in zip(BANDS, edges, edges[1:], strict=False)
            if start < len(self.words)
        ]
        return pd.concat(tables)[["band", "count", "observed", *self.models]]

    def word(self, word: str) -> pd.DataFrame:
        """The same for one word."""
        if word not in self.words:
            raise BurstyError(
                f"the word {word!r} is not among those counted in these documents; "
                "check its spelling, the label and the stop words"
            )
        column = self.words.index(word)
        table = self._distribution(slice(column, column + 1)).assign(word=word)
        return table[["word", "count", "observed", *self.models]]

    def adaptation(self) -> pd.DataFrame:
        """Church's (2000) P(twice or more | once or more) for each word, the commonest first.

        `expected` is the multinomial's value on the same document lengths.
        """
        having = presence(self.counts).sum(axis=0)
        repeating = with_values(self.counts, 1.0 * (self.counts.data > 1)).sum(axis=0)
        never, once = self._predicted("multinomial", slice(None), 1).T
        expected = np.clip(1 - once / (1 - never), 0, 1)
        return pd.DataFrame(
            {
                "word": self.words,
                "documents": having.astype(int),
                "prior": having / self.counts.shape[0],
                "adaptation": repeating / having,
                "expected": expected,
                "excess": repeating / having - expected,
            }
        )

    def _distribution(self, columns: slice) -> pd.DataFrame:
        counts = self.counts[:, columns]
        cells = math.prod(counts.shape)
        observed = np.bincount(counts.data.astype(np.int64), minlength=MAX_COUNT + 1)
        observed[0] = cells - counts.nnz
        table = {"count": np.arange(MAX_COUNT + 1), "observed": observed[: MAX_COUNT + 1] / cells}
        for model in self.models:
            table[model] = self._predicted(model, columns, MAX_COUNT).mean(axis=0)
        return pd.DataFrame(table)

    def _predicted(self, model: str, columns: slice, most: int) -> Array:
        """[words, most + 1]: P(exactly x), averaged over the documents' real lengths."""
        alpha = self.models[model]
        distinct, which = np.unique(alpha[columns], return_inverse=True)
        lengths, documents = np.unique(self.counts.sum(axis=1), return_counts=True)
        probabilities = np.zeros((len(distinct), most + 1))
        _beta_binomial(distinct, alpha.sum(), lengths, documents / documents.sum(), probabilities)
        return np.asarray(probabilities[which])


@kernel
def _beta_binomial(
    alpha: Array, precision: float, lengths: Array, shares: Array, probabilities: Array
) -> None:
    """Add each length's share of the DCM's marginal for one word, by its recurrence in x."""
    for i in range(len(lengths)):
        n = lengths[i]
        normaliser = log_rise(precision, n)
        for word in range(len(alpha)):
            a, others = alpha[word], precision - alpha[word]
            if others <= 0:  # the only word there is
                if n < probabilities.shape[1]:
                    probabilities[word, int(n)] += shares[i]
                continue
            p = shares[i] * math.exp(log_rise(others, n) - normaliser)
            probabilities[word, 0] += p
            for x in range(min(int(n), probabilities.shape[1] - 1)):
                p *= (n - x) * (a + x) / ((x + 1) * (others + (n - x - 1)))
                probabilities[word, x + 1] += p


def extremes(adaptation: pd.DataFrame, top: int) -> pd.DataFrame:
    """The `top` most and least bursty words, by adaptation in excess of chance.

    Only words in 50 documents or more compete; in a small corpus, the 200 most widespread.
    """
    documents = adaptation["documents"]
    enough = max(2, min(50, documents.nlargest(200).min()))
    ranked = adaptation[documents >= min(enough, documents.max())]
    ranked = ranked.iloc[np.argsort(-ranked["excess"].round(9), kind="stable")]
    most = ranked.head(min(top, math.ceil(len(ranked) / 2)))
    least = ranked.iloc[len(most) :].iloc[::-1].head(top)
    table = pd.concat([most.assign(end="most"), least.assign(end="least")])
    return table[["end", *adaptation.columns]]
