"""What came before each token of a document, and the contexts made from it.

A context is written as terms such as `w1 m2`. The first letter says how closely to look at a word:
`w` the word itself, or `f`, `m`, `c` its fine, medium or coarse class. The rest says which word:
`2` is two back, `r2` the second latest rare word, and `g2` the second latest grammatical (very
common) word. Contexts run on across the ends of sentences, but never out of the document.
"""

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.text.vocabulary import BOS, EOS

CLASS_SIZES = (32, 128, 512)
SLOTS = 6
"""How many words back a term can look."""

_VIEWS = "cmf"
_KINDS = ("", "r", "g")
_REACH = 60
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class History:
    """The past of the tokens at `positions`, whose documents begin at `starts`."""

    def __init__(
        self, tokens: Array, positions: Array, starts: Array, classes: Array, is_common: Array
    ) -> None:
        self._words = _look_back(tokens, positions, starts, is_common)
        self._classes = classes

    def term(self, name: str) -> Array:
        """The word or class that a term such as `m2` stands for, at each position."""
        words = self._words[_KINDS.index(name[1:-1]), int(name[-1]) - 1]
        return np.asarray(words if name[0] == "w" else self._classes[_VIEWS.index(name[0])][words])

    def hashes(self, context: str) -> Array:
        """uint64, whose high bits are the well mixed ones."""
        hashes = np.ones(self._words.shape[2], np.uint64)
        for name in context.split():
            _absorb(hashes, self.term(name))
        return hashes


@kernel
def _look_back(tokens: Array, positions: Array, starts: Array, is_common: Array) -> Array:
    """[kind, slot, position]. A document is taken to follow empty sentences."""
    words = np.full((len(_KINDS), SLOTS, len(positions)), EOS, np.int32)
    for event, position in enumerate(positions):
        seen = rare = common = 0
        for earlier in range(position - 1, max(starts[event], position - _REACH), -1):
            word = tokens[earlier]
            if word == BOS:
                continue
            if seen < SLOTS:
                words[0, seen, event] = word
            if is_common[word] and common < SLOTS:
                words[2, common, event] = word
            if not is_common[word] and rare < SLOTS:
                words[1, rare, event] = word
            seen += 1
            common += is_common[word]
            rare = seen - common
            if min(rare, common) >= SLOTS:
                break
    return words


@kernel
def _absorb(hashes: Array, values: Array) -> None:
    for i in range(len(hashes)):
        mixed = (hashes[i] + np.uint64(values[i])) * _MULTIPLIER
        hashes[i] = (mixed ^ (mixed >> np.uint64(32))) * _MULTIPLIER
