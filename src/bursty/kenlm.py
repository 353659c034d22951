"""KenLM's Python interface, on ARPA and native files: `import bursty.kenlm as kenlm`.

As in KenLM, a sentence is tokens with white space between. The model's tokenizer is not applied.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, total_ordering
from typing import Any, NamedTuple

from bursty.lm.ngram.model import NgramModel
from bursty.lm.ngram.sentence import sentence_scorer
from bursty.lm.ngram.state import NgramState, Stepper
from bursty.runtime.errors import BurstyError
from bursty.text.vocabulary import BOS, EOS, MARKERS, UNK

_TOKEN = re.compile(r"\S+", re.ASCII)


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool


@total_ordering
class State:
    """A holder that `Model` writes a context into. A new one holds the null context."""

    _held: Any = None

    def _key(self) -> bytes:
        return b"" if self._held is None else bytes(self._held.nodes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._key() == other._key()

    def __lt__(self, other: "State") -> bool:
        return self._key() < other._key()

    def __hash__(self) -> int:
        return hash(self._key())


class LoadMethod:
    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """The two lazy methods map a native file. There is no progress bar or complaint to turn off."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class Model:
    def __init__(self, path: str | bytes | os.PathLike[str], config: Config | None = None) -> None:
        self.path = os.path.abspath(os.fsencode(path))
        mapped = (config or Config()).load_method <= LoadMethod.POPULATE_OR_LAZY
        try:
            model = NgramModel.load(os.fsdecode(path), mapped=mapped, tokenizer="verbatim")
        except BurstyError as error:
            raise OSError(f"Cannot read model ({error})") from error
        self.order, self._vocabulary = model.order, model.vocabulary
        self._score_line = sentence_scorer(model.vocabulary, model.backoff)
        self._null: NgramState = Stepper(model, literal=True).state()
        self._begin: Any = self._null.after([BOS])

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """log10 p of a sentence."""
        line = sentence.removesuffix("\n") if type(sentence) is str else _text(sentence)
        # Our own white space takes in four control characters that KenLM's does not.
        total = self._score_line(line.encode(), bos, eos) if line.isprintable() else None
        if total is not None:
            return total
        return sum(score for score, _, _ in self.full_scores(line, bos, eos))

    def perplexity(self, sentence: str | bytes) -> float:
        tokens = len(_text(sentence).encode().split()) + 1
        return float(10.0 ** (-self.score(sentence) / tokens))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """(log10 p, the length of the n-gram matched, whether it is unknown) for each token."""
        state, known = self._begin if bos else self._null, self._known
        for word in _TOKEN.findall(_text(sentence)) + [MARKERS[EOS]] * bool(eos):
            oov = word not in known
            score, state, length = state.step_and_length(MARKERS[UNK] if oov else word)
            yield score, length, oov

    def BeginSentenceWrite(self, state: State) -> None:
        state._held = self._begin

    def NullContextWrite(self, state: State) -> None:
        state._held = None

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:
        """log10 p of `word` after `in_state`. What follows it is written into `out_state`."""
        score: float
        score, out_state._held = (in_state._held or self._null).step(word)
        return score

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:
        oov, state = word not in self, in_state._held or self._null
        score, out_state._held, length = state.step_and_length(MARKERS[UNK] if oov else _text(word))
        return FullScoreReturn(score, length, oov)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self._vocabulary.words[UNK + 1 :])

    def __contains__(self, word: str | bytes) -> bool:
        return (word if type(word) is str else _text(word)) in self._known

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path,)


LanguageModel = Model


def _text(data: str | bytes) -> str:
    if not isinstance(data, str | bytes):
        raise TypeError(f"Cannot convert {type(data)} to string")
    return data if isinstance(data, str) else data.decode(errors="replace")
