"""Refusing what can be iterated over, and yet is not a list of texts."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from bursty.runtime.errors import BurstyError

Text = TypeVar("Text")


def checked_texts(texts: Iterable[Text]) -> Iterable[Text]:
    """`texts`, unless they would quietly give characters, keys, column names or rows of counts."""
    is_table = isinstance(texts, Mapping) or getattr(texts, "ndim", 1) != 1
    if is_table or isinstance(texts, str) or not isinstance(texts, Iterable):
        raise BurstyError(
            "give a list or one column of texts, not one string, a table or counts "
            f"(this is of type {type(texts).__name__})"
        )
    return texts
