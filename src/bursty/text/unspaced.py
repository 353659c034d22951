"""Stand-ins for words, in scripts where spaces do not mark them."""

import re
from itertools import pairwise

from bursty.runtime.normalization import normalized

_LETTERS = (
    "\u0e01-\u0e4e\u0e81-\u0ece"  # Thai, Lao
    "\u1000-\u103f\u1780-\u17d3"  # Myanmar, Khmer
    "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\uff66-\uff9f"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # ideographs
    "\uac00-\ud7a3"  # Hangul, whose spaces leave endings attached
)
_MARKS = (
    "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ece\u102b-\u103e\u17b4-\u17d3"
)
_RUN = re.compile(f"[{_LETTERS}]+")
_CHARACTER = re.compile(f".[{_MARKS}]*")


def split_unspaced(text: str) -> str:
    """`text`, with each run in such a script replaced by its characters and their pairs."""
    return text if text.isascii() else _RUN.sub(_pieces, normalized(text))


def _pieces(run: re.Match[str]) -> str:
    characters = _CHARACTER.findall(run[0])
    return " ".join(["", *characters, *map("".join, pairwise(characters)), ""])
