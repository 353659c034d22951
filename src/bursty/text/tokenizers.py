"""What each tokenizer makes of a text. Nothing heavy is imported here."""

import re
import unicodedata
from collections.abc import Callable

from bursty.runtime.errors import BurstyError
from bursty.runtime.normalization import normalized

SPACE = "▁"
"""How `characters` writes a space."""
WORD = re.compile(r"[^\t-\r\x1c- ]+")
"""What lies between ASCII white space."""

_JOINERS = "\u200c\u200d"  # part of the spelling of Persian and Indic words
_INVISIBLE = "\xad\u2060\ufe0e\ufe0f"  # soft hyphen, word joiner, emoji style
_LOOSE_JOINERS = re.compile(rf"(?<![^ \n])[{_JOINERS}]+|(?<![{_JOINERS}])[{_JOINERS}]++(?![^ \n])")


class _Keep(dict[int, int | None]):
    """A `str.translate` table that keeps newlines and some categories, and blanks the rest."""

    def __init__(self, categories: str) -> None:
        super().__init__({ord(kept): ord(kept) for kept in "\n" + _JOINERS})
        self.update(dict.fromkeys(map(ord, _INVISIBLE)))
        self._categories = categories

    def __missing__(self, code: int) -> int:
        kept = unicodedata.category(chr(code))[0] in self._categories
        self[code] = result = code if kept else ord(" ")
        return result


_UNICODE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)


def _whitespace(text: str, space: str = " ") -> str:
    if text.isascii():
        return text
    for character in _UNICODE_SPACES:
        text = text.replace(character, space)
    return normalized(text)


def _runs_of(categories: str) -> Callable[[str], str]:
    keep = _Keep(categories)

    def runs(text: str) -> str:
        text = normalized(text.lower()).translate(keep)
        return _LOOSE_JOINERS.sub("", text) if "\u200c" in text or "\u200d" in text else text

    return runs


def _characters(text: str) -> str:
    return " ".join(_whitespace(text, SPACE))


TOKENIZERS: dict[str, Callable[[str], str]] = {
    "whitespace": _whitespace,
    "words": _runs_of("LMN"),
    "letters": _runs_of("LM"),
    "characters": _characters,
    "verbatim": str,
}
"""Each takes lines that hold no ASCII space, and gives their tokens with spaces between."""


def check_tokenizer(name: str) -> str:
    if name not in TOKENIZERS:
        raise BurstyError(f"no tokenizer is called {name!r}; choose from {', '.join(TOKENIZERS)}")
    return name


def tokens_of(word: str, tokenizer: str) -> list[str]:
    """The tokens of a piece of a sentence."""
    if tokenizer == "characters":
        word = re.sub(r"\s+", SPACE, word)
    return WORD.findall(TOKENIZERS[tokenizer](word))


def join_tokens(tokens: list[str], tokenizer: str) -> str:
    """A line of text that tokenizes to `tokens`."""
    return "".join(tokens).replace(SPACE, " ") if tokenizer == "characters" else " ".join(tokens)
