"""What each tokenizer makes of a text. Nothing heavy is imported here."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from bursty.runtime.errors import BurstyError
from bursty.runtime.normalization import normalized

if TYPE_CHECKING:
    from bursty.text.spans import Spans

SPACE = "▁"
"""How `characters` writes a space."""
WORD = re.compile(r"[^\t-\r\x1c- ]+")
"""What lies between ASCII white space."""
_ASCII_SPACE = re.compile(r"[\t-\r\x1c- ]")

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


class OwnTokenizer(str):
    """One from own_tokenizers.py. As a str it is its name, so it goes where a name does."""

    content = b""
    """Its file."""

    def spans(self, texts: list[str]) -> "Spans":
        """The tokens, with a newline between lines and END_OF_TEXT after each text."""
        raise NotImplementedError

    def text_of(self, tokens: Sequence[str]) -> str:
        return " ".join(tokens)


class Tokens(str):
    """A list of tokens, with spaces between, that no tokenizer is to touch."""


def escaped(token: str) -> str:
    """No word can hold ASCII white space, so it is spelt as SentencePiece spells a byte."""
    return _ASCII_SPACE.sub(lambda found: f"<0x{ord(found[0]):02X}>", token)


def spaced(tokens: Sequence[str], escape: bool = False) -> Tokens:
    try:
        is_plain = not _ASCII_SPACE.search("".join(tokens))
    except TypeError:
        raise BurstyError(f"every token must be a str, unlike some of {tokens!r:.60}") from None
    if not is_plain and not escape:
        raise BurstyError(
            f"a list is taken as tokens, and those of {tokens!r:.60} hold white space; "
            "give a document as one str"
        )
    return Tokens(" ".join(tokens if is_plain else map(escaped, tokens)))


def check_tokenizer(name: str) -> str:
    if name not in TOKENIZERS and not isinstance(name, OwnTokenizer):
        raise BurstyError(f"no tokenizer is called {name!r}; choose from {', '.join(TOKENIZERS)}")
    return name


def for_word_lists(tokenizer: object) -> str:
    """A list for a user's own tokenizer names its tokens as they are."""
    return tokenizer if isinstance(tokenizer, str) and tokenizer in TOKENIZERS else "verbatim"


def tokens_of(word: str, tokenizer: str) -> list[str]:
    """The tokens of a piece of a sentence. A user's own tokenizer takes only whole lines."""
    if isinstance(tokenizer, OwnTokenizer):
        return [escaped(word)] if word else []
    if tokenizer == "characters":
        word = re.sub(r"\s+", SPACE, word)
    return WORD.findall(TOKENIZERS[tokenizer](word))


def join_tokens(tokens: list[str], tokenizer: str) -> str:
    """A line of text that tokenizes to `tokens`."""
    if isinstance(tokenizer, OwnTokenizer):
        return tokenizer.text_of(tokens)
    return "".join(tokens).replace(SPACE, " ") if tokenizer == "characters" else " ".join(tokens)
