"""The smoothing methods by name."""

from bursty.lm.ngram.smoothing import (
    absolute,
    additive,
    jelinek_mercer,
    katz,
    kneser_ney,
    mle,
    modified_kneser_ney,
    witten_bell,
)
from bursty.lm.ngram.smoothing.rule import Smoother
from bursty.runtime.errors import BurstyError

SMOOTHERS = {
    "mle": mle.SMOOTHER,
    "additive": additive.SMOOTHER,
    "jelinek-mercer": jelinek_mercer.SMOOTHER,
    "katz": katz.SMOOTHER,
    "witten-bell": witten_bell.SMOOTHER,
    "absolute": absolute.SMOOTHER,
    "kneser-ney": kneser_ney.SMOOTHER,
    "modified-kneser-ney": modified_kneser_ney.SMOOTHER,
    "witten-bell-backoff": witten_bell.SMOOTHER._replace(backs_off=True),
    "absolute-backoff": absolute.SMOOTHER._replace(backs_off=True),
    "kneser-ney-backoff": kneser_ney.SMOOTHER._replace(backs_off=True),
    "modified-kneser-ney-backoff": modified_kneser_ney.SMOOTHER._replace(backs_off=True),
}


def smoother_for(method: str) -> Smoother:
    if not isinstance(method, str) or method not in SMOOTHERS:
        raise BurstyError(
            f"no smoothing method is called {method!r}; choose from {', '.join(SMOOTHERS)}"
        )
    return SMOOTHERS[method]
