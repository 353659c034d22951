"""Scores of a stream of documents, by token, by line or by document, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bursty.lm.base import LanguageModel, Scored
from bursty.lm.perplexity import perplexity
from bursty.records.document import PAUSE, Document, between_pauses, gathered
from bursty.runtime.arrays import Array
from bursty.runtime.parallel import ordered_map
from bursty.text import token_ids
from bursty.text.store import note_markers
from bursty.text.token_ids import Batch
from bursty.text.vocabulary import BOS

T = TypeVar("T")

TOTALS = ("log10_probability", "perplexity", "tokens", "oov")
_QUICK_CHARACTERS = 100_000


class Rows(NamedTuple):
    """Columns of results, and the document that each row is about."""

    documents: list[Document]
    results: dict[str, list[Any]]


class Scorer(NamedTuple):
    """With `filtering`, each unit is judged alone, and unknown words cost as the rarest do."""

    model: LanguageModel
    filtering: bool = False

    def documents(self, pieces: Iterable[Document], keep_text: bool = True) -> Iterator[Rows]:
        """A row for each document. Without `keep_text`, a long file is never held whole."""
        unfinished, texts = np.zeros((1, 3)), []
        for group, sums in self._each(pieces, lambda group, part: (group, part.sums())):
            whole, starts = [], [0]
            for end, piece in enumerate(group, 1):
                if piece.continues:
                    texts += [piece.text] * keep_text
                    continue
                whole.append(piece._replace(text="".join([*texts, piece.text])) if texts else piece)
                starts.append(end)
                texts = []
            sums[0] += unfinished[0]
            sums = np.add.reduceat(np.vstack([sums, np.zeros(3)]), starts)
            unfinished = sums[-1:]
            yield Rows(whole, _totals(sums[:-1]))

    def lines(
        self,
        pieces: Iterable[Document],
        present: Callable[[list[Document], dict[str, list[Any]]], T],
    ) -> Iterator[T]:
        """`present` of some pieces and a row for each of their `lines_of`. It runs in threads."""

        def summarise(group: list[Document], part: Scored) -> T:
            sums = part.sums()
            is_line = np.ones(len(sums), bool)
            lasts = np.cumsum([piece.text.count("\n") + 1 for piece in group]) - 1
            is_line[lasts] = [_ends_in_a_line(piece) for piece in group]
            return present(group, _totals(sums[is_line]))

        return self._each(pieces, summarise, by_line=True)

    def tokens(self, pieces: Iterable[Document]) -> Iterator[Rows]:
        """A row for each word and `</s>`, with its place in its piece, from 1."""
        words = self.model.vocabulary.words

        def summarise(group: list[Document], part: Scored) -> Rows:
            scored = np.flatnonzero(part.encoded.tokens != BOS)
            owners = np.searchsorted(part.encoded.ends, scored, "right")
            firsts = np.searchsorted(scored, np.append(0, part.encoded.ends))
            results = {
                "position": (np.arange(1, len(scored) + 1) - firsts[owners]).tolist(),
                "token": [words[word] for word in part.encoded.tokens[scored].tolist()],
                "log10_probability": _rounded(part.scores[scored]),
            }
            return Rows([group[owner] for owner in owners.tolist()], results)

        return self._each(pieces, summarise)

    def _each(
        self,
        pieces: Iterable[Document],
        summarise: Callable[[list[Document], Scored], T],
        by_line: bool = False,
    ) -> Iterator[T]:
        model, markers = self.model, 0
        remembers = model.follows_documents and not (self.filtering and by_line)
        history = np.zeros(0, np.int32)

        def score(job: tuple[list[Document], Array]) -> tuple[T, int, Array]:
            group, before = job
            closing = [k for k, piece in enumerate(group) if not piece.continues]
            batch = Batch([piece.text for piece in group], closing)
            part = model.score_batch(
                batch, by_line=by_line, filtering=self.filtering, before=before
            )
            return summarise(group, part), part.encoded.markers, part.unfinished

        for run in between_pauses(_with_affordable_pauses(pieces) if remembers else pieces):
            groups = gathered(run, token_ids.BATCH_CHARACTERS // 2, whole=remembers)
            jobs = ((group, history[: 0 if k else None]) for k, group in enumerate(groups))
            for summary, found, unfinished in ordered_map(score, jobs):
                history, markers = unfinished if remembers else history, markers + found
                yield summary
        note_markers(markers)


def lines_of(piece: Document) -> list[str]:
    return piece.text.split("\n")[: None if _ends_in_a_line(piece) else -1]


def _ends_in_a_line(piece: Document) -> bool:
    """What follows a last newline is no line. An empty record still has one, so as to come back."""
    return not piece.text.endswith("\n") and bool(piece.text or piece.layout)


def _with_affordable_pauses(pieces: Iterable[Document]) -> Iterator[Document]:
    """Each pause within a document means reading it again, so in a long one they get rarer."""
    read = answered = 0
    for piece in pieces:
        if piece is not PAUSE:
            read, answered = (read + len(piece.text), answered) if piece.continues else (0, 0)
        elif _QUICK_CHARACTERS < read < 2 * answered:
            continue
        else:
            answered = read
        yield piece


def _totals(sums: Array) -> dict[str, list[Any]]:
    scores, (tokens, oov) = sums[:, 0], sums[:, 1:].T.astype(np.int64)
    columns = scores.tolist(), perplexity(scores, tokens).tolist(), tokens.tolist(), oov.tolist()
    return dict(zip(TOTALS, columns, strict=True))


def _rounded(scores: Array) -> list[float]:
    """A model holds float32, whose further digits mean nothing."""
    return list(scores.astype(np.float64).round(6).tolist())


def rows_by_line(scorer: Scorer, pieces: Iterable[Document]) -> Iterator[Rows]:
    """Each line of a file as a record of its own, and each line of a record beside that record."""
    numbered = _LineNumbers()
    for group, totals in scorer.lines(pieces, Rows):
        lines, numbers = numbered(group)
        yield Rows(lines, {"line": numbers} | totals)


def rows_by_token(scorer: Scorer, pieces: Iterable[Document]) -> Iterator[Rows]:
    """Each token beside its record, or beside its line of a file."""
    numbered = _LineNumbers()

    def units() -> Iterator[Document]:
        for piece in pieces:
            lines = [piece] if piece.layout else numbered([piece])[0]
            yield from (line._replace(continues=True) for line in lines[:-1])
            yield (lines[-1] if lines else piece)._replace(continues=piece.continues)

    return scorer.tokens(units())


class _LineNumbers:
    """Cuts pieces into lines, and counts on through the pieces of one document."""

    done = 0

    def __call__(self, pieces: list[Document]) -> tuple[list[Document], list[int]]:
        lines, numbers = [], []
        for piece in pieces:
            for self.done, text in enumerate(lines_of(piece), self.done + 1):  # noqa: B020
                lines.append(
                    piece
                    if piece.layout
                    else Document(text, piece.label, f"{piece.name}:{self.done}")
                )
                numbers.append(self.done)
            self.done *= piece.continues
        return lines, numbers
