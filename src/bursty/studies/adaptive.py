"""What the adaptive model and each of its parts buy, on new words and on repeated ones."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from bursty.lm.adaptive.design import PARTS, Design
from bursty.lm.adaptive.model import AdaptiveModel
from bursty.lm.ngram.model import NgramModel
from bursty.lm.perplexity import perplexity
from bursty.runtime.arrays import Array
from bursty.studies.smoothing import Parts
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS, FIRST_WORD


def gains(corpus: Parts, order: int, scores: Array) -> pd.DataFrame:
    """The adaptive model, whose test `scores` these are, beside its base."""
    return _table(corpus, [("n-gram", _base_scores(corpus, order)), ("adaptive", scores)])


def ablation(corpus: Parts, order: int) -> pd.DataFrame:
    """A row per step, each adding to the one before; the last is the pipeline's `adaptive`."""
    return _table(corpus, _steps(corpus, order))


def _table(corpus: Parts, models: Iterable[tuple[str, Array]]) -> pd.DataFrame:
    """First and repeated occurrences are of words alone, without `<unk>` and `</s>`."""
    tokens = corpus.test.tokens
    is_word, is_repeat = tokens >= FIRST_WORD, repeats(corpus.test)
    groups = {
        "perplexity": tokens != BOS,
        "perplexity_first": is_word & ~is_repeat,
        "perplexity_repeated": is_word & is_repeat,
    }
    rows = [
        {"corpus": corpus.name, "model": model}
        | {
            name: float(perplexity(scores[chosen].sum(dtype=np.float64), int(chosen.sum())))
            for name, chosen in groups.items()
        }
        | {"repeated_share": groups["perplexity_repeated"].sum() / max(is_word.sum(), 1)}
        for model, scores in models
    ]
    return pd.DataFrame(rows)


def _base_scores(corpus: Parts, order: int) -> Array:
    return NgramModel(order).fit(corpus.train).log10_probabilities(corpus.test)


def _steps(corpus: Parts, order: int) -> Iterator[tuple[str, Array]]:
    train, test = corpus.train, corpus.test
    yield "n-gram", _base_scores(corpus, order)
    designs = {part: Design(part, trees=1) for part in PARTS} | {"second tree": Design()}
    for step, design in designs.items():
        yield step, AdaptiveModel(order, design=design).fit(train).log10_probabilities(test)
    yield "tuning", AdaptiveModel(order).fit(train, corpus.valid).log10_probabilities(test)


def repeats(text: TokenStore) -> Array:
    """Whether the token at each position has come before in its document."""
    document = np.repeat(np.arange(text.n_documents), np.diff(text.documents))
    _, firsts = np.unique(document * len(text.vocabulary) + text.tokens, return_index=True)
    is_repeat = np.ones(len(text.tokens), bool)
    is_repeat[firsts] = False
    return is_repeat
