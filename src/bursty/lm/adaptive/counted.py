"""Everything that one tree counts in a training text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bursty.lm.adaptive.base_masses import Base, BranchMasses
from bursty.lm.adaptive.design import Design
from bursty.lm.adaptive.evidence import as_base
from bursty.lm.adaptive.followers import Followers, count_followers
from bursty.lm.adaptive.history import History
from bursty.lm.adaptive.lexicon import Lexicon
from bursty.lm.adaptive.tree import WordTree
from bursty.lm.ngram.backoff import Backoff
from bursty.runtime.arrays import Array
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS

BURSTINESS_THRESHOLDS = (1.05, 1.12, 1.2, 1.3, 1.5, 1.8, 2.3)
_PASSAGE = 400
_PSEUDOCOUNT = 0.3


@dataclass(frozen=True)
class Counted:
    design: Design
    backoff: Backoff
    lexicon: Lexicon
    tree: WordTree
    masses: BranchMasses
    followers: dict[str, Followers]
    unigram: Array
    """[4, nodes]: the relative frequency of each branch, as a base for an urn."""
    burstiness: Array
    """[2, nodes]: each branch's level among BURSTINESS_THRESHOLDS."""
    branch_lifts: Array
    """[nodes, 2, topics]: p(branch | topic) / p(branch)."""

    @classmethod
    def of(
        cls, text: TokenStore, base: Base, lexicon: Lexicon, tree: WordTree, design: Design
    ) -> "Counted":
        positions, starts = next(events_of(text, len(text.tokens)))
        history = History(text.tokens, positions, starts, lexicon.classes, lexicon.is_common)
        words = text.tokens[positions]
        leaves = tree.leaves[words]
        followers = {
            context: count_followers(history.hashes(context), leaves, tree.leaf_bits)
            for context in design.counted_contexts
        }
        counts = np.bincount(words, minlength=len(tree.leaves)) + _PSEUDOCOUNT
        totals = tree.branch_sums(counts)
        lifts = tree.branch_sums(lexicon.topic_lifts * counts[:, None]) / totals[..., None]
        return cls(
            design,
            base.backoff,
            lexicon,
            tree,
            BranchMasses.of(base, tree),
            followers,
            np.ascontiguousarray(as_base(totals.T / totals[0].sum())),
            _burstiness(words, counts, tree),
            lifts.astype(np.float32),
        )

    def to_arrays(self) -> dict[str, Array]:
        """All but the design and the n-gram model, which the trees share."""
        groups: dict[str, Any] = {"lexicon": self.lexicon, "tree": self.tree, "masses": self.masses}
        arrays = {name: getattr(self, name) for name in ("unigram", "burstiness", "branch_lifts")}
        for name, group in (groups | self.followers).items():
            arrays |= prefixed(name, group._asdict())
        return arrays

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Array], design: Design, backoff: Backoff
    ) -> "Counted":
        return cls(
            design,
            backoff,
            Lexicon(**under("lexicon", arrays)),
            WordTree(**under("tree", arrays)),
            BranchMasses(**under("masses", arrays)),
            {context: Followers(**under(context, arrays)) for context in design.counted_contexts},
            arrays["unigram"],
            arrays["burstiness"],
            arrays["branch_lifts"],
        )


def prefixed(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Any]:
    """The inverse of `prefixed`."""
    start = prefix + "/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def events_of(text: TokenStore, batch: int) -> Iterator[tuple[Array, Array]]:
    """The positions to predict and the starts of their documents, `batch` tokens at a time."""
    for offset in range(0, len(text.tokens), batch):
        positions = offset + np.flatnonzero(text.tokens[offset : offset + batch] != BOS)
        if len(positions):
            yield positions, text.documents[np.searchsorted(text.documents, positions, "right") - 1]


def _burstiness(words: Array, counts: Array, tree: WordTree) -> Array:
    """How many passages a word would reach if scattered at random, over how many it does."""
    passages, size = max(len(words) / _PASSAGE, 1), len(counts)
    pairs = np.sort(np.arange(len(words)) // _PASSAGE * size + words)
    reached = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % size, minlength=size)
    scattered = -passages * np.expm1(-counts / passages)
    # Shrunk toward a typical 1.2, since a rare word's own ratio is mostly chance.
    ratio = (tree.branch_sums(scattered) + 3 * 1.2) / (tree.branch_sums(reached + _PSEUDOCOUNT) + 3)
    return np.ascontiguousarray(np.digitize(ratio, BURSTINESS_THRESHOLDS).T, np.uint8)
