"""Cross-fitting: a mixer learns from text that its classes, tree and counts have not seen."""

from dataclasses import replace

import numpy as np

from bursty.lm.adaptive.base_masses import Base
from bursty.lm.adaptive.counted import Counted, events_of
from bursty.lm.adaptive.design import Design
from bursty.lm.adaptive.lexicon import learn_lexicon
from bursty.lm.adaptive.member import BATCH, Member
from bursty.lm.adaptive.mixer import Learner, Mixer
from bursty.lm.adaptive.reader import Reader
from bursty.lm.ngram.counting.counts import count_ngrams
from bursty.lm.ngram.smoothing.methods import smoother_for
from bursty.lm.ngram.training import smooth
from bursty.runtime.arrays import Array
from bursty.runtime.workspace import Workspace
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS, EOS, UNK

_FOLDS = 4
_MOST_HELD_OUT = 400_000
_MOST_BLOCKS = 10
_SHORTEST_BLOCK = 5_000
_LONGEST_SENTENCE = 1_000


def train_member(
    number: int,
    text: TokenStore,
    base: Base,
    tune: TokenStore | None,
    design: Design,
    smoothing: str,
) -> Member:
    """Member `number` holds out its own share of `text`, so that the members' errors differ.

    Once the mixer has learnt from that share, all of `text` is counted; `base` is fitted to all.
    """
    rng = np.random.default_rng(number)
    rest, blocks = hold_out(text, number)
    held_out = np.concatenate([np.zeros(0, np.int32), *(block.tokens for block in blocks)])
    lexicon, tree = learn_lexicon(rest.tokens, held_out, len(text.vocabulary), rng)
    counted = Counted.of(rest, _base_of_fold(rest, base, smoothing), lexicon, tree, design)
    blank = Reader(counted, 0)
    mixer = Mixer.starting_at(blank.first_guess(), blank.gate_values)
    learns_unknown = bool((text.tokens == UNK).any())
    course = _Course(mixer, len(held_out) + (len(tune.tokens) if tune else 0), learns_unknown)

    # A word that only the held-out share has stands for the new words of a future text.
    is_known = rest.word_counts() > 0
    for block in rng.permutation(len(blocks)):
        tokens = blocks[block].tokens
        course.study(
            counted, replace(blocks[block], tokens=np.where(is_known[tokens], tokens, UNK))
        )
    del counted, blank  # so that two sets of tables are never in memory
    counted = Counted.of(text, base, lexicon, tree, design)
    if tune:
        course.study(counted, tune)
    return Member(counted, mixer, learns_unknown)


def _base_of_fold(text: TokenStore, like: Base, smoothing: str) -> Base:
    """Not by NgramModel, whose notes about a model that the user never sees would mislead."""
    order, size = like.backoff.trie.order, len(text.vocabulary)
    ngrams = count_ngrams(text.tokens, size, order)
    backoff, _, _ = smooth(ngrams, smoother_for(smoothing), None, None, [0] * order, Workspace())
    return Base.of(backoff)


class _Course:
    """One pass over `length` tokens in all, with steps that shrink to nothing."""

    def __init__(self, mixer: Mixer, length: int, learns_unknown: bool) -> None:
        self._learner, self._learns_unknown = Learner(mixer), learns_unknown
        self._length, self._done = length, 0

    def study(self, counted: Counted, text: TokenStore) -> None:
        reader = Reader(counted, len(text.tokens))
        for positions, starts in events_of(text, BATCH):
            decisions, evidence = reader.read(text.tokens, positions, starts)
            rows = np.flatnonzero((decisions.node > 0) | self._learns_unknown)
            pace = 1 - (self._done + int(positions[0])) / self._length
            self._learner.learn(evidence, decisions.went_right, rows, pace)
        self._done += len(text.tokens)


def hold_out(text: TokenStore, fold: int) -> tuple[TokenStore, list[TokenStore]]:
    """Most of `text`, and the others of its sentences in long runs from all through it."""
    text = _with_short_sentences(text)
    length = len(text.tokens)
    folds = max(_FOLDS, length // _MOST_HELD_OUT)
    runs = folds * min(max(length // (folds * _SHORTEST_BLOCK), 1), _MOST_BLOCKS)
    run = text.sentences[:-1] * runs // length
    is_held = run % folds == fold % folds
    if is_held.all():
        return text, []
    blocks = [text.select_sentences(run == one) for one in np.unique(run[is_held])]
    return text.select_sentences(~is_held), [_with_openings(block) for block in blocks]


def _with_openings(text: TokenStore) -> TokenStore:
    """Cut the first tenth into short documents, or one long text would never show an empty urn."""
    count = len(text.sentences) // 10
    cuts = np.cumsum(np.resize([1, 1, 2, 4, 8], count))
    return replace(text, documents=np.union1d(text.documents, text.sentences[cuts[cuts < count]]))


def _with_short_sentences(text: TokenStore) -> TokenStore:
    """A corpus on one line could otherwise hold nothing out."""
    cuts: Array = np.arange(_LONGEST_SENTENCE, len(text.tokens), _LONGEST_SENTENCE)
    after = np.searchsorted(text.sentences, cuts, side="right")
    begins, ends = text.sentences[after - 1], text.sentences[after]
    cuts = cuts[(ends - begins > _LONGEST_SENTENCE) & (cuts > begins + 1) & (cuts < ends - 1)]
    tokens = np.insert(text.tokens, np.repeat(cuts, 2), np.tile([EOS, BOS], len(cuts)))
    documents = text.documents + 2 * np.searchsorted(cuts, text.documents)
    return TokenStore(tokens, documents, text.vocabulary, text.tokenizer)
