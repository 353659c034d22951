"""Comparisons of language models, from saved sentence scores."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from bursty.evaluation.bootstrap import PairedBootstrap
from bursty.runtime.arrays import Array
from bursty.runtime.outputs import PathLike
from bursty.studies.lm_scores import SentenceScores
from bursty.text.store import TokenStore

_DIFFERENCE = ["corpus", "method", "baseline", "order", "difference", "low", "high"]
_CURVE = ["corpus", "method", "order", "train_tokens", "cross_entropy", "relative", "low", "high"]


def bootstraps_for(
    corpora: Sequence[str], tests: Sequence[PathLike], seed: int
) -> dict[str, PairedBootstrap]:
    stores = map(TokenStore.load, tests)
    return {name: PairedBootstrap(test, seed) for name, test in zip(corpora, stores, strict=True)}


def _against(
    fits: Iterable[SentenceScores], baseline: str, bootstraps: Mapping[str, PairedBootstrap]
) -> Iterator[dict[str, Any]]:
    """Each finite fit's row, with its difference from the baseline's fit on the same terms."""

    def terms(row: dict[str, Any]) -> tuple[Any, ...]:
        return row["corpus"], row["order"], row.get("train_tokens")

    each: list[tuple[dict[str, Any], Array]] = [
        pair for fit in fits for pair in zip(fit.rows, fit.scores, strict=True)
    ]
    each = [(row, scores) for row, scores in each if math.isfinite(row["perplexity"])]
    theirs = {terms(row): scores for row, scores in each if row["method"] == baseline}
    for row, scores in each:
        if terms(row) in theirs:
            difference, low, high = bootstraps[row["corpus"]].difference(scores, theirs[terms(row)])
            yield row | {"baseline": baseline, "difference": difference, "low": low, "high": high}


def differences(
    fits: Sequence[SentenceScores],
    baselines: Sequence[str],
    bootstraps: Mapping[str, PairedBootstrap],
) -> pd.DataFrame:
    rows = [row for baseline in baselines for row in _against(fits, baseline, bootstraps)]
    return pd.DataFrame([r for r in rows if r["method"] != r["baseline"]], columns=_DIFFERENCE)


def learning_curve(
    fits: Sequence[SentenceScores], baseline: str, bootstraps: Mapping[str, PairedBootstrap]
) -> pd.DataFrame:
    rows = [
        row | {"cross_entropy": math.log2(row["perplexity"]), "relative": row["difference"]}
        for row in _against(fits, baseline, bootstraps)
    ]
    return pd.DataFrame(rows, columns=_CURVE)
