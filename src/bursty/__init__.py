"""Probabilistic models of text: n-gram language models and bursty document models."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from bursty.errors import BurstyError as BurstyError
    from bursty.ngram.model import NgramModel as NgramModel

# Imported on first use: `bursty --help` must not wait for numba or scikit-learn.
_HOMES = {
    "BurstyError": "bursty.errors",
    "NgramModel": "bursty.ngram.model",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'bursty' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
