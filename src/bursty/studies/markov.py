"""Markov (1913): vowels and consonants in the first 20,000 letters of Eugene Onegin."""

import re

import numpy as np
import pandas as pd

from bursty.runtime.errors import BurstyError

LETTERS = 20_000
PUBLISHED = {
    "vowels": 8638,
    "consonants": 11362,
    "vowel_pairs": 1104,
    "consonant_pairs": 3827,
    "p_vowel": 0.43,
    "p_consonant": 0.57,
    "p_vowel_after_vowel": 0.13,
    "p_consonant_after_vowel": 0.87,
    "p_vowel_after_consonant": 0.66,
    "p_consonant_after_consonant": 0.34,
}
# Markov counted й as a vowel, and left out the silent ъ and ь.
_VOWELS = "аеёиоуыэюяй"
_LETTER = re.compile("[а-щыэ-яё]")
_CHAPTER = re.compile(r"^Глава \w+ *$", re.MULTILINE)
_FIRST_STANZA = re.compile(r"^I *$", re.MULTILINE)


def verse_letters(poem: str) -> str:
    """The letters of each chapter from its first stanza on, so without headings and epigraphs."""
    chapters = _CHAPTER.split(poem)[1:]
    verse = "".join(_FIRST_STANZA.split(chapter, maxsplit=1)[-1] for chapter in chapters)
    return "".join(_LETTER.findall(verse.lower()))


def chain_statistics(letters: str) -> dict[str, float]:
    """Counts of the two kinds of letter and of their pairs, and the order-0 and order-1 tables."""
    vowel = np.array([letter in _VOWELS for letter in letters], int)
    pairs = np.bincount(2 * vowel[:-1] + vowel[1:], minlength=4).reshape(2, 2)
    after = pairs / pairs.sum(axis=1, keepdims=True)
    return {
        "vowels": vowel.sum(),
        "consonants": len(vowel) - vowel.sum(),
        "vowel_pairs": pairs[1, 1],
        "consonant_pairs": pairs[0, 0],
        "p_vowel": vowel.mean(),
        "p_consonant": 1 - vowel.mean(),
        "p_vowel_after_vowel": after[1, 1],
        "p_consonant_after_vowel": after[1, 0],
        "p_vowel_after_consonant": after[0, 1],
        "p_consonant_after_consonant": after[0, 0],
    }


def markov_table(poem: str) -> pd.DataFrame:
    letters = verse_letters(poem)
    if len(letters) < LETTERS:
        raise BurstyError(
            f"onegin: has {len(letters)} Cyrillic letters under its chapter headings, and "
            f"Markov counted {LETTERS}; use the edition that config.yaml names"
        )
    measured = chain_statistics(letters[:LETTERS])
    rows = [(name, published, measured[name]) for name, published in PUBLISHED.items()]
    # As objects, the counts stay whole numbers beside the probabilities.
    return pd.DataFrame(rows, columns=["statistic", "published", "measured"], dtype=object)
