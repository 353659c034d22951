"""Chomsky's sentence against its reversal, under smoothed bigrams and Pereira's latent classes."""

from collections.abc import Mapping, Sequence

import pandas as pd

from bursty.lm.ngram.counting.counts import count_ngrams
from bursty.lm.ngram.model import NgramModel
from bursty.lm.ngram.smoothing import SMOOTHING_METHODS
from bursty.lm.ngram.smoothing.methods import smoother_for
from bursty.lm.perplexity import sums_between
from bursty.runtime.errors import BurstyError
from bursty.studies.aggregate_bigram import fit_aggregate_bigram
from bursty.text.store import tokenize

AGGREGATE = "aggregate-bigram"


def chomsky_runs(
    corpus: str,
    texts: Mapping[str, Sequence[str]],
    sentence: str,
    classes: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """log10 p of `sentence` and of its reversal: a row per method, and per start of EM."""
    # No punctuation, as in the sentence; and no <unk>, since one of its words may be seen once.
    train = tokenize(texts["train"], "words")
    valid = tokenize(texts["valid"], "words", train.vocabulary)
    pair = tokenize([sentence, " ".join(sentence.split()[::-1])], "words")
    if missing := sorted(set(pair.vocabulary.words) - set(train.vocabulary.words)):
        raise BurstyError(
            f"corpus {corpus}: its training text lacks {', '.join(missing)}; "
            "choose another corpus or sentence under `chomsky` in the config"
        )
    pair = pair.with_vocabulary(train.vocabulary)
    counts = count_ngrams(train.tokens, len(train.vocabulary), 2)
    rows = []
    for method in SMOOTHING_METHODS:
        tune = valid if smoother_for(method).tune else None
        model = NgramModel(2, method).fit(train, tune, counts=counts)
        scores = sums_between(model.log10_probabilities(pair), pair.documents)
        rows.append((method + "-tuned" * bool(tune), 0, *scores))
    for run in range(runs):
        aggregate = fit_aggregate_bigram(train, valid, classes, (seed, run))
        scores = sums_between(aggregate.log10_probabilities(pair.tokens), pair.documents)
        rows.append((AGGREGATE, run, *scores))
    table = pd.DataFrame(rows, columns=["model", "run", "log10_sentence", "log10_reversal"])
    table.insert(0, "corpus", corpus)
    return table.assign(log10_ratio=table.log10_sentence - table.log10_reversal, sentence=sentence)


def chomsky_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over the runs. The ratio of two zeros is left empty."""
    return (
        runs.groupby(["corpus", "model"], sort=False)
        .agg(
            log10_sentence=("log10_sentence", "mean"),
            log10_reversal=("log10_reversal", "mean"),
            log10_ratio=("log10_ratio", "mean"),
            lowest=("log10_ratio", "min"),
            highest=("log10_ratio", "max"),
            runs=("run", "size"),
        )
        .reset_index()
    )
