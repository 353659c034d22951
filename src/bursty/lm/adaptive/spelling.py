"""What a word's letters say about it."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from bursty.runtime.arrays import Array

TELLING = 2
"""So many of the first attributes all but name the word."""


def _numbered(words: Sequence[str], view: Callable[[str], Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(view(word), len(numbers)) for word in words], np.int32)


def are_letters(words: Sequence[str]) -> Array:
    return np.array([word.isalnum() for word in words])


def attributes(words: Sequence[str], classes: Array) -> Array:
    """[words, any]: rows of one table, for each word, its stem, classes, ending and shape."""
    columns = [
        np.arange(len(words)),
        _numbered(words, lambda word: word.lower()[:5]),
        *classes,
        _numbered(words, lambda word: word.lower()[-3:]),
        _numbered(words, lambda word: (word[:1].isupper(), word.isalpha(), word[:1].isdigit())),
    ]
    offsets = np.cumsum([0, *(column.max() + 1 for column in columns[:-1])])
    return np.asarray(np.stack(columns, axis=1) + offsets, np.int32)
