"""Which words a language model gets: a given list, or the frequent words of its training text."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError, listing
from bursty.text.sources import documents_of
from bursty.text.store import TokenStore, tokenize
from bursty.text.token_ids import Texts
from bursty.text.tokenizers import for_word_lists
from bursty.text.vocabulary import FIRST_WORD, UNK, Vocabulary

_SAMPLE = 1 << 20
_LEAST_COVERAGE = 0.05


class VocabularyChoice(NamedTuple):
    """The `given` words; or else those that occur `min_count` times, up to the `size` commonest."""

    given: Vocabulary | None = None
    min_count: int = 1
    size: int | None = None

    @classmethod
    def of(
        cls,
        words: Iterable[str] | Vocabulary | None,
        min_count: int,
        size: int | None,
        tokenizer: object,
    ) -> Self:
        """Check a model's options, and spell `words` as `tokenizer` does."""
        choice = cls(None, min_count, size)
        if min_count < 1 or (size is not None and size < 1):
            raise BurstyError("the minimum count and the vocabulary size must be 1 or more")
        if words is None:
            return choice
        if choice.drops_rare_words:
            raise BurstyError("give a word list, or a minimum count and a size, but not both")
        if not isinstance(words, Vocabulary):
            words = tokenize(documents_of(words), for_word_lists(tokenizer)).vocabulary
        return cls(words)

    @property
    def drops_rare_words(self) -> bool:
        return self.min_count > 1 or self.size is not None

    def needs_counts(self, tokenizer: str) -> bool:
        """Whether text that was just tokenized may have listed words that are not wanted."""
        # `characters` lists the space before it knows that the text has one.
        return self.drops_rare_words or (tokenizer == "characters" and self.given is None)

    def applied_to(self, store: TokenStore) -> TokenStore:
        """`store` in the chosen words. With nothing to choose by, it keeps its own."""
        if self.drops_rare_words:
            return self._frequent(store)
        return store if self.given is None else store.with_vocabulary(self.given)

    def tokenize(self, texts: Texts, tokenizer: str) -> TokenStore:
        """`texts` in the chosen words."""
        store = tokenize(texts, tokenizer, self.given)
        return self._frequent(store) if self.needs_counts(tokenizer) else store

    def check_coverage(self, tokens: Array) -> None:
        """Refuse given words that are hardly in the text: every model would look perfect."""
        if self.given is None:
            return
        sample = tokens[:_SAMPLE]
        known, unknown = np.count_nonzero(sample >= FIRST_WORD), np.count_nonzero(sample == UNK)
        if known < _LEAST_COVERAGE * (known + unknown):
            raise BurstyError(
                f"the word list covers {known / (known + unknown):.1%} of the training text; its "
                f"words, such as {listing(self.given.words[FIRST_WORD:], 3)}, must be spelt as the "
                "text spells them, with nothing beside them"
            )

    def _frequent(self, store: TokenStore) -> TokenStore:
        return store.with_vocabulary(store.frequent_words(self.min_count, self.size))
