"""One tree with its counts and its mixer: a whole language model. The model averages a few."""

from typing import NamedTuple

import numpy as np

from bursty.lm.adaptive.counted import Counted, events_of
from bursty.lm.adaptive.decisions import Decisions, log_probabilities, word_probabilities
from bursty.lm.adaptive.evidence import Evidence
from bursty.lm.adaptive.mixer import Mixer
from bursty.lm.adaptive.reader import Reader
from bursty.lm.adaptive.urns import HORIZON
from bursty.runtime.arrays import Array
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS

BATCH = 1024
"""Tokens at a time: their evidence stays in the processor's cache."""
_LEVELS_AT_ONCE = 7


class Member(NamedTuple):
    counted: Counted
    mixer: Mixer
    learns_unknown: bool
    """False if the training text has no `<unk>`, which then keeps the n-gram's probability."""

    def log_odds(self, decisions: Decisions, evidence: Evidence) -> Array:
        log_odds = self.mixer.log_odds(evidence)
        if not self.learns_unknown:
            roots = decisions.first[:-1]
            log_odds[roots] = evidence.features[roots, 0]
        return log_odds

    def log_probabilities(self, text: TokenStore) -> Array:
        """Natural logs, by position; 0 at `<s>`."""
        scores, reader = np.zeros(len(text.tokens)), Reader(self.counted, len(text.tokens))
        for positions, starts in events_of(text, BATCH):
            decisions, evidence = reader.read(text.tokens, positions, starts)
            scores[positions] = log_probabilities(decisions, self.log_odds(decisions, evidence))
        return scores


class Continuation:
    """A member's predictions for one document as it grows, each token being read once."""

    def __init__(self, member: Member) -> None:
        self._member, self._reader, self._read = member, Reader(member.counted, HORIZON), 0

    def distribution(self, document: Array) -> Array:
        """p of each word after `document`, which extends that of the call before."""
        tree = self._member.counted.tree
        return word_probabilities(tree, self._log_odds(document, np.arange(len(tree.bounds))))

    def draw(self, document: Array, generator: np.random.Generator) -> int:
        """A word from `distribution`, found by looking only a few levels ahead at a time."""
        tree, path = self._member.counted.tree, [0]
        while True:
            nodes, frontier = path.copy(), np.array(path[-1:])
            for _ in range(_LEVELS_AT_ONCE):
                frontier = tree.children[frontier].ravel()
                frontier = frontier[frontier >= 0]
                nodes += frontier.tolist()
            nodes.sort()
            log_odds = dict(zip(nodes, self._log_odds(document, np.array(nodes)), strict=True))
            while (node := path[-1]) in log_odds:
                side = int(generator.logistic() < log_odds[node])
                if tree.children[node, side] < 0:
                    return int(np.argmax(tree.leaves == tree.bounds[node, side]))
                path.append(int(tree.children[node, side]))

    def _log_odds(self, document: Array, nodes: Array) -> Array:
        unread = self._read + np.flatnonzero(document[self._read :] != BOS)
        for start in range(0, len(unread), BATCH):
            positions = unread[start : start + BATCH]
            self._reader.read(document, positions, np.zeros_like(positions))
        self._read = len(document)
        return self._member.log_odds(*self._reader.foresee(document, nodes))
