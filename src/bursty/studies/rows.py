"""A row of a comparison. Snakemake reads this: import nothing heavy."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from bursty.documents.classifiers.registry import CLASSIFIER_MODULES, SEQUENCE_CLASSIFIERS

SIZE = "size"
"""What a sweep over the share of the training data calls its parameter."""


class Row(NamedTuple):
    """How to make a model. A point of a sweep is a row too, with one parameter or `size` set."""

    model: str
    """One of our names, or `module:function` for a user's factory."""
    parameters: Mapping[str, Any] = {}
    folder: str | None = None
    """Where a user's module is imported from."""
    size: float = 1
    seed: int | None = None
    """For the sample of that size, and for a user's model."""
    is_point: bool = False
    """Of a point, the tables need only the answers on the test data."""

    @property
    def is_ours(self) -> bool:
        return self.folder is None

    @property
    def reads(self) -> Literal["counts", "tokens", "text"]:
        """What a classifier is given."""
        if self.model in SEQUENCE_CLASSIFIERS:
            return "tokens"
        return "counts" if self.model in CLASSIFIER_MODULES else "text"
