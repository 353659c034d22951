"""Results beside the records that they are about."""

from typing import NamedTuple, TypeAlias

import numpy as np

from bursty.records.document import Document
from bursty.runtime.arrays import Array
from bursty.text.joining import strings_of
from bursty.text.spans import Spans

Column: TypeAlias = Array | Spans
"""Tokens stay as bytes, since there are many and they may only be printed."""


class Lines(NamedTuple):
    """The lines of some pieces of documents. What follows a last newline is counted among them."""

    pieces: list[Document]
    owners: Array
    """The piece of each line."""
    numbers: Array
    """Within its document, from 1."""

    @classmethod
    def of(cls, pieces: list[Document], done: int = 0) -> "Lines":
        """`done` lines of the first piece's document came earlier."""
        sizes, firsts = [piece.text.count("\n") + 1 for piece in pieces], []
        for piece, size in zip(pieces, sizes, strict=True):
            firsts.append(done + 1)
            done = done + size - 1 if piece.continues else 0
        owners = np.repeat(np.arange(len(pieces)), sizes)
        shifts = np.array(firsts) - (np.cumsum(sizes) - sizes)
        return cls(pieces, owners, np.arange(len(owners)) + shifts[owners])

    def texts(self) -> list[str]:
        return "\n".join([piece.text for piece in self.pieces]).split("\n")

    def real(self) -> Array:
        """Those that are lines of the input. An empty record has one, so as to come back."""
        is_real = np.ones(len(self.owners), bool)
        is_real[np.flatnonzero(np.diff(self.owners, append=-1))] = [
            not piece.text.endswith("\n") and bool(piece.text or piece.layout)
            for piece in self.pieces
        ]
        return np.flatnonzero(is_real)

    def opens_a_record(self) -> Array:
        """A mask. A record keeps its lines together, and each line of a file is a record."""
        is_file = np.array([piece.layout is None for piece in self.pieces])
        return np.asarray(is_file[self.owners] | (np.diff(self.owners, prepend=-1) != 0))

    def names(self) -> list[str]:
        """Where each line's record came from."""
        pairs = zip(self.owners.tolist(), self.numbers.tolist(), strict=True)
        pieces = self.pieces
        return [pieces[k].name if pieces[k].layout else f"{pieces[k].name}:{n}" for k, n in pairs]

    def records(self) -> list[Document]:
        pieces = map(self.pieces.__getitem__, self.owners.tolist())
        return [
            piece if piece.layout else Document(text, piece.label, name)
            for piece, text, name in zip(pieces, self.texts(), self.names(), strict=True)
        ]


class Rows(NamedTuple):
    """Columns of results. Row i is about document or line `places[i]` of `source`."""

    source: list[Document] | Lines
    places: Array
    results: dict[str, Column]

    def records(self) -> list[Document]:
        records = self.source.records() if isinstance(self.source, Lines) else self.source
        return list(map(records.__getitem__, self.places.tolist()))

    def columns(self) -> dict[str, list[object]]:
        return {
            name: list(strings_of(column) if isinstance(column, Spans) else column.tolist())
            for name, column in self.results.items()
        }
