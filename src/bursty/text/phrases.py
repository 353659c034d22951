"""Numbering runs of words, for a Vectorizer with a range of n-grams."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack

from bursty.runtime.arrays import Array

UNKNOWN = -1


class Words(NamedTuple):
    """Each word's column among `n_columns`, or UNKNOWN, and the document that it is in."""

    columns: Array
    documents: Array
    n_columns: int
    n_documents: int


def _codes(words: Words, shorter: Array, length: int) -> Array:
    """For the n-gram at each place: the number of its first n - 1 words, then its last word."""
    last, reach = words.columns[length - 1 :], len(words.columns[length - 1 :])
    is_whole = words.documents[:reach] == words.documents[length - 1 :]
    is_known = is_whole & (shorter[:reach] != UNKNOWN) & (last != UNKNOWN)
    return np.where(is_known, shorter[:reach].astype(np.int64) * words.n_columns + last, UNKNOWN)


def _numbers(codes: Array, known: Array) -> Array:
    places = np.searchsorted(known, codes)
    return np.where(np.append(known, UNKNOWN - 1)[places] == codes, places, UNKNOWN)


def find_phrases(words: Words, longest: int, min_count: int) -> list[Array]:
    """The sorted codes of the n-grams that occur `min_count` times, for each n from 2 up."""
    numbers, tables = words.columns, []
    for length in range(2, longest + 1):
        codes = _codes(words, numbers, length)
        distinct, which, counts = np.unique(codes, return_inverse=True, return_counts=True)
        kept = (counts >= min_count) & (distinct != UNKNOWN)
        numbers = np.where(kept, np.cumsum(kept) - 1, UNKNOWN)[which]
        tables.append(distinct[kept])
    return tables


def count_phrases(words: Words, tables: list[Array], shortest: int) -> csr_matrix:
    numbers, blocks = words.columns, []
    for length, width in enumerate([words.n_columns, *map(len, tables)], 1):
        if length > 1:
            numbers = _numbers(_codes(words, numbers, length), tables[length - 2])
        if length >= shortest:
            at = np.flatnonzero(numbers != UNKNOWN)
            cells = np.ones(len(at), np.int64), (words.documents[at], numbers[at])
            blocks.append(csr_matrix(cells, shape=(words.n_documents, width)))
    return hstack(blocks, format="csr")


def spell_phrases(words: list[str], tables: list[Array]) -> Iterator[list[list[str]]]:
    """The words of each n-gram, for each n from 1 up."""
    phrases = [[word] for word in words]
    yield phrases
    for codes in tables:
        pairs = (divmod(code, len(words)) for code in codes.tolist())
        phrases = [[*phrases[first], words[last]] for first, last in pairs]
        yield phrases
