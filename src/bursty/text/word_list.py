"""A vocabulary from a file."""

import re

from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike
from bursty.runtime.streams import read_text
from bursty.text.store import tokenize
from bursty.text.vocabulary import FIRST_WORD, Vocabulary

_WORD_AND_NUMBER = re.compile(r"\S+\s+\d+|\d+\s+\S+")


def read_word_list(path: PathLike, tokenizer: str, encoding: str = "utf-8") -> Vocabulary:
    """The words of a file, separated by any white space and spelt as `tokenizer` would."""
    text = "".join(read_text(path, encoding))
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    if len(lines) > 1 and all(map(_WORD_AND_NUMBER.fullmatch, lines)):
        raise BurstyError(
            f"{path}: every line has a number beside its word, as in {lines[0]!r}; "
            "keep the column of words alone"
        )
    vocabulary = tokenize([text], tokenizer).vocabulary
    if len(vocabulary) == FIRST_WORD:
        raise BurstyError(f"{path}: holds no words; list the vocabulary, a word on each line")
    return vocabulary
