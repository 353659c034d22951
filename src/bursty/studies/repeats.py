"""Perplexity on words that are new to their document, and on words that it has already used."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from bursty.lm.perplexity import perplexity
from bursty.runtime.arrays import Array
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS, FIRST_WORD


def perplexity_by_repetition(
    corpus: str, test: TokenStore, models: Iterable[tuple[str, Array]]
) -> pd.DataFrame:
    """A row for each model's name and its log10 score at each position of `test`.

    First and repeated occurrences are of words alone, without `<unk>` and `</s>`.
    """
    tokens = test.tokens
    is_word, is_repeat = tokens >= FIRST_WORD, repeats(test)
    groups = {
        "perplexity": tokens != BOS,
        "perplexity_first": is_word & ~is_repeat,
        "perplexity_repeated": is_word & is_repeat,
    }
    rows = [
        {"corpus": corpus, "model": model}
        | {
            name: float(perplexity(scores[chosen].sum(dtype=np.float64), int(chosen.sum())))
            for name, chosen in groups.items()
        }
        | {"repeated_share": groups["perplexity_repeated"].sum() / max(is_word.sum(), 1)}
        for model, scores in models
    ]
    return pd.DataFrame(rows)


def repeats(text: TokenStore) -> Array:
    """Whether the token at each position has come before in its document."""
    document = np.repeat(np.arange(text.n_documents), np.diff(text.documents))
    _, firsts = np.unique(document * len(text.vocabulary) + text.tokens, return_index=True)
    is_repeat = np.ones(len(text.tokens), bool)
    is_repeat[firsts] = False
    return is_repeat
