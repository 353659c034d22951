"""Probabilistic models of text: n-gram language models and bursty document models."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from bursty.documents.classifiers.complement import ComplementClassifier as ComplementClassifier
    from bursty.documents.classifiers.complement import TWCNBClassifier as TWCNBClassifier
    from bursty.documents.classifiers.dcm import DCMClassifier as DCMClassifier
    from bursty.documents.classifiers.dcm_complement import (
        ComplementDCMClassifier as ComplementDCMClassifier,
    )
    from bursty.documents.classifiers.dcm_discriminative import (
        DiscriminativeDCMClassifier as DiscriminativeDCMClassifier,
    )
    from bursty.documents.classifiers.dcm_hierarchical import (
        HierarchicalDCMClassifier as HierarchicalDCMClassifier,
    )
    from bursty.documents.classifiers.edcm import EDCMClassifier as EDCMClassifier
    from bursty.documents.classifiers.mix.classifier import MixedDCMClassifier as MixedDCMClassifier
    from bursty.documents.classifiers.multinomial import (
        MultinomialClassifier as MultinomialClassifier,
    )
    from bursty.documents.classifiers.multinomial import (
        TunedMultinomialClassifier as TunedMultinomialClassifier,
    )
    from bursty.documents.classifiers.ngram import NgramClassifier as NgramClassifier
    from bursty.documents.classifiers.svm import SVMClassifier as SVMClassifier
    from bursty.documents.classifiers.text_classifier import TextClassifier as TextClassifier
    from bursty.documents.distribution import DirichletMultinomial as DirichletMultinomial
    from bursty.lm.adaptive.model import AdaptiveModel as AdaptiveModel
    from bursty.lm.ngram.mixing import Mixture as Mixture
    from bursty.lm.ngram.model import NgramModel as NgramModel
    from bursty.loading import load as load
    from bursty.records.readers import read as read
    from bursty.runtime.errors import BurstyError as BurstyError
    from bursty.text.vectorizer import Vectorizer as Vectorizer

# Imported on first use: `bursty --help` must not wait for numba or scikit-learn.
_HOMES = {
    "load": "bursty.loading",
    "read": "bursty.records.readers",
    "AdaptiveModel": "bursty.lm.adaptive.model",
    "BurstyError": "bursty.runtime.errors",
    "MixedDCMClassifier": "bursty.documents.classifiers.mix.classifier",
    "NgramClassifier": "bursty.documents.classifiers.ngram",
    "TextClassifier": "bursty.documents.classifiers.text_classifier",
    "DiscriminativeDCMClassifier": "bursty.documents.classifiers.dcm_discriminative",
    "HierarchicalDCMClassifier": "bursty.documents.classifiers.dcm_hierarchical",
    "ComplementDCMClassifier": "bursty.documents.classifiers.dcm_complement",
    "SVMClassifier": "bursty.documents.classifiers.svm",
    "TWCNBClassifier": "bursty.documents.classifiers.complement",
    "ComplementClassifier": "bursty.documents.classifiers.complement",
    "TunedMultinomialClassifier": "bursty.documents.classifiers.multinomial",
    "MultinomialClassifier": "bursty.documents.classifiers.multinomial",
    "EDCMClassifier": "bursty.documents.classifiers.edcm",
    "DCMClassifier": "bursty.documents.classifiers.dcm",
    "DirichletMultinomial": "bursty.documents.distribution",
    "Mixture": "bursty.lm.ngram.mixing",
    "NgramModel": "bursty.lm.ngram.model",
    "Vectorizer": "bursty.text.vectorizer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'bursty' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
