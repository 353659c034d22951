"""How many test n-grams were never seen in training, and what that does to maximum likelihood."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bursty.lm.ngram.counting.counts import count_ngrams
from bursty.lm.ngram.model import NgramModel
from bursty.lm.ngram.search import MISSING
from bursty.lm.perplexity import Evaluation, sums_between
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS


def sparsity_table(
    corpus: str, train: TokenStore, test: TokenStore, orders: int, sizes: int, seed: int
) -> pd.DataFrame:
    """For nested random samples of the training sentences, each half the size of the next."""
    shuffled = np.random.default_rng(seed).permutation(len(train.sentences) - 1)
    amounts = sorted({max(1, len(shuffled) >> halvings) for halvings in range(sizes)})
    samples = (train.select_sentences(np.sort(shuffled[:amount])) for amount in amounts)
    return pd.DataFrame(
        {"corpus": corpus, **row} for sample in samples for row in _rows(sample, test, orders)
    )


def _rows(train: TokenStore, test: TokenStore, orders: int) -> Iterator[dict[str, float]]:
    counts = count_ngrams(train.tokens, len(train.vocabulary), orders)
    seen = counts.trie.walk(test.tokens) != MISSING
    seen[0] = counts.counts[0][test.tokens] > 0
    preceding = np.arange(len(test.tokens)) - np.repeat(
        test.sentences[:-1], np.diff(test.sentences)
    )
    for order in range(1, orders + 1):
        # An n-gram lies within one sentence, and may begin with its <s>.
        ends = preceding >= max(1, order - 1)
        scores = NgramModel(order, "mle").fit(train, counts=counts).log10_probabilities(test)
        total = Evaluation.of(test.tokens, test.unknown, scores)
        yield {
            "order": order,
            "train_tokens": int(np.count_nonzero(train.tokens != BOS)),
            "ngrams": int(ends.sum()),
            "unseen": 1 - seen[order - 1, ends].mean() if ends.any() else np.nan,
            "mle_zero_tokens": total.zeros / total.tokens,
            "mle_zero_sentences": np.isinf(sums_between(scores, test.sentences)).mean(),
            "mle_perplexity": total.perplexity,
        }
