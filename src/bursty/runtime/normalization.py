"""Unicode normalization of users' text, in bounded time."""

import unicodedata
from itertools import takewhile
from typing import Literal

from bursty.runtime.errors import BurstyError

MOST_STACKED_MARKS = 1000
"""Putting a run of combining marks in order takes time in the square of its length."""


def normalized(text: str, form: Literal["NFC", "NFKC"] = "NFC", place: str = "the text") -> str:
    most = MOST_STACKED_MARKS
    # A longer run must cover one of these positions.
    for at in range(most, len(text), most):
        if after := _leading_marks(text[at : at + most + 1]):
            before = _leading_marks(text[at - most : at][::-1])
            if before + after > most:
                start = at - before
                raise BurstyError(
                    f"{place} has more than the limit of {most:,} combining marks in a row, "
                    f"starting at {text[max(0, start - 8) : start + 2].split(chr(10))[-1]!a}; "
                    "remove that word"
                )
    return unicodedata.normalize(form, text)


def _leading_marks(text: str) -> int:
    return sum(1 for _ in takewhile(_is_mark, text))


def _is_mark(character: str) -> bool:
    """Some characters, such as U+0F73, become combining marks only when they are decomposed."""
    return unicodedata.combining(unicodedata.normalize("NFKD", character)[0]) > 0
