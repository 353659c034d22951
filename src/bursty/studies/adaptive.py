"""The adaptive model in the comparison, and what each of its parts buys."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from bursty.lm.adaptive.design import PARTS, Design
from bursty.lm.adaptive.model import AdaptiveModel, TooLargeToAdaptError
from bursty.lm.ngram.model import NgramModel
from bursty.runtime.arrays import Array
from bursty.runtime.errors import NeedsSetting, Remedy
from bursty.studies.lm_scores import Fitted, SplitCorpus
from bursty.studies.repeats import perplexity_by_repetition


def fit(corpus: SplitCorpus, _method: str, order: int, **parameters: Any) -> Fitted:
    design = Design(**parameters.pop("design", {}))
    try:
        model = AdaptiveModel(order, design=design, **parameters)
        return Fitted(model.fit(corpus.train, tune=corpus.valid), tuned=True)
    except TooLargeToAdaptError as error:
        remedy = Remedy("adaptive", False, "to compare the other methods")
        raise NeedsSetting(str(error), remedy) from None


def ablation(corpus: SplitCorpus, order: int) -> pd.DataFrame:
    """A row per step, each adding to the one before; the last is the pipeline's `adaptive`."""
    return perplexity_by_repetition(corpus.name, corpus.test, _steps(corpus, order))


def _steps(corpus: SplitCorpus, order: int) -> Iterator[tuple[str, Array]]:
    train, test = corpus.train, corpus.test
    yield "n-gram", NgramModel(order).fit(train).log10_probabilities(test)
    designs = {part: Design(part, trees=1) for part in PARTS} | {"second tree": Design()}
    for step, design in designs.items():
        yield step, AdaptiveModel(order, design=design).fit(train).log10_probabilities(test)
    yield "tuning", fit(corpus, "adaptive", order).model.log10_probabilities(test)
