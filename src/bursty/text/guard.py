"""Refusing what can be iterated over, and yet is not a list of texts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeGuard, TypeVar

from bursty.records.document import PAUSE, Document, joined
from bursty.runtime.errors import BurstyError

Text = TypeVar("Text")


def checked_texts(texts: Iterable[Text]) -> Iterable[Text]:
    """`texts`, unless they would quietly give characters, keys, column names or rows of counts."""
    is_table = isinstance(texts, Mapping) or getattr(texts, "ndim", 1) != 1
    if is_table or isinstance(texts, str) or not isinstance(texts, Iterable):
        raise BurstyError(f"give a list or one column of texts, not a {type(texts).__name__}")
    return texts


def not_a_text(number: int, value: object) -> BurstyError:
    return BurstyError(
        f"document {number} is {value!r:.40}, not a str; "
        "join a list of words with spaces, and drop or fill missing values"
    )


def as_documents(texts: Iterable[object]) -> Iterator[Document]:
    for number, text in enumerate(checked_texts(texts)):
        if not isinstance(text, str | Document):
            raise not_a_text(number, text)
        yield Document(text) if isinstance(text, str) else text


def is_plain(texts: object) -> TypeGuard[list[str]]:
    """Whether they are a list of strings already. It is quick for one text, and for many."""
    if type(texts) is not list:
        return False
    return type(texts[0]) is str if len(texts) == 1 else set(map(type, texts)) <= {str}


def plain_texts(texts: Iterable[object]) -> list[str]:
    if is_plain(texts):
        return texts
    return [each.text for each in joined(as_documents(texts)) if each is not PAUSE]
