"""A vocabulary from a file."""

import re

from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike
from bursty.runtime.streams import read_text
from bursty.text.store import tokenize
from bursty.text.tokenizers import for_word_lists
from bursty.text.vocabulary import FIRST_WORD, Vocabulary

_WORD_AND_NUMBER = re.compile(r"\S*[^\s\d]\S*[\s,;]+-?[\d.]+|\d+[\s,;]+\S*[^\s\d]\S*")
_LONGEST_ENTRY = 300  # The pattern is slow on a very long word.


def read_word_list(path: PathLike, tokenizer: str, encoding: str = "utf-8") -> Vocabulary:
    """The words of a file, separated by any white space and spelt as `tokenizer` would."""
    text = "".join(read_text(path, encoding))
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    if len(lines) > 1 and _has_more_columns(lines):
        raise BurstyError(
            f"{path}: its lines have more beside each word, such as a count or a pronunciation, "
            f"as in {lines[-1][:60]!r}; keep the column of words alone"
        )
    vocabulary = tokenize([text], for_word_lists(tokenizer)).vocabulary
    if len(vocabulary) == FIRST_WORD:
        raise BurstyError(f"{path}: holds no words; list the vocabulary, a word on each line")
    return vocabulary


def _has_more_columns(lines: list[str]) -> bool:
    """Whether most lines are a word with a number, or a new word with symbols that recur."""
    numbered = (_WORD_AND_NUMBER.fullmatch(line[:_LONGEST_ENTRY]) for line in lines)
    if 2 * sum(map(bool, numbered)) > len(lines):
        return True
    rows = [fields for fields in map(str.split, lines) if len(fields) > 1]
    heads, rest = {fields[0] for fields in rows}, [each for fields in rows for each in fields[1:]]
    are_entries = 2 * len(heads) > len(lines) and 4 * len(heads & set(rest)) < len(heads)
    return are_entries and len(set(rest)) < len(rest)
