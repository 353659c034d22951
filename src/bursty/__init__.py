"""Probabilistic models of text: n-gram language models and bursty document models."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from bursty.adaptive.model import AdaptiveModel as AdaptiveModel
    from bursty.documents.complement import ComplementClassifier as ComplementClassifier
    from bursty.documents.complement import TWCNBClassifier as TWCNBClassifier
    from bursty.documents.dcm import DCMClassifier as DCMClassifier
    from bursty.documents.dcm_complement import ComplementDCMClassifier as ComplementDCMClassifier
    from bursty.documents.dcm_discriminative import (
        DiscriminativeDCMClassifier as DiscriminativeDCMClassifier,
    )
    from bursty.documents.dcm_hierarchical import (
        HierarchicalDCMClassifier as HierarchicalDCMClassifier,
    )
    from bursty.documents.distribution import DirichletMultinomial as DirichletMultinomial
    from bursty.documents.edcm_classifier import EDCMClassifier as EDCMClassifier
    from bursty.documents.multinomial import MultinomialClassifier as MultinomialClassifier
    from bursty.documents.multinomial import (
        TunedMultinomialClassifier as TunedMultinomialClassifier,
    )
    from bursty.documents.ngram_classifier import NgramClassifier as NgramClassifier
    from bursty.documents.svm import SVMClassifier as SVMClassifier
    from bursty.documents.text_classifier import TextClassifier as TextClassifier
    from bursty.errors import BurstyError as BurstyError
    from bursty.ngram.mixing import Mixture as Mixture
    from bursty.ngram.model import NgramModel as NgramModel
    from bursty.text.vectorizer import Vectorizer as Vectorizer

# Imported on first use: `bursty --help` must not wait for numba or scikit-learn.
_HOMES = {
    "AdaptiveModel": "bursty.adaptive.model",
    "BurstyError": "bursty.errors",
    "NgramClassifier": "bursty.documents.ngram_classifier",
    "TextClassifier": "bursty.documents.text_classifier",
    "DiscriminativeDCMClassifier": "bursty.documents.dcm_discriminative",
    "HierarchicalDCMClassifier": "bursty.documents.dcm_hierarchical",
    "ComplementDCMClassifier": "bursty.documents.dcm_complement",
    "SVMClassifier": "bursty.documents.svm",
    "TWCNBClassifier": "bursty.documents.complement",
    "ComplementClassifier": "bursty.documents.complement",
    "TunedMultinomialClassifier": "bursty.documents.multinomial",
    "MultinomialClassifier": "bursty.documents.multinomial",
    "EDCMClassifier": "bursty.documents.edcm_classifier",
    "DCMClassifier": "bursty.documents.dcm",
    "DirichletMultinomial": "bursty.documents.distribution",
    "Mixture": "bursty.ngram.mixing",
    "NgramModel": "bursty.ngram.model",
    "Vectorizer": "bursty.text.vectorizer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'bursty' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
