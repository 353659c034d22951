"""Tokenizers that users bring: a SentencePiece model, a tokenizer.json, or a function."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError, NeedsSetting, Remedy
from bursty.runtime.outputs import PathLike
from bursty.runtime.storage import Stored
from bursty.text.interning import spans_of
from bursty.text.spans import END_OF_TEXT, Spans, concatenated, split
from bursty.text.tokenizers import TOKENIZERS, OwnTokenizer, escaped, spaced

TokenizerChoice: TypeAlias = PathLike | Callable[[str], Iterable[str]]
"""A built-in tokenizer's name, a file, or a function from a line to its tokens."""

OWN_NAME = re.compile(r"(sentencepiece|huggingface|function):\S+")


class Function(OwnTokenizer):
    _function: Callable[[str], Iterable[str]]

    def __new__(cls, function: Callable[[str], Iterable[str]]) -> Self:
        name = getattr(function, "__qualname__", type(function).__name__)
        self = super().__new__(cls, f"function:{escaped(name)}")
        self._function = function
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self._function,)

    def spans(self, texts: list[str]) -> Spans:
        spelt = ("\n".join(map(self._spaced, text.split("\n"))) for text in texts)
        return split(b"".join(text.encode(errors="replace") + END_OF_TEXT for text in spelt))

    def _spaced(self, line: str) -> str:
        tokens = self._function(line) if line.strip() else []
        if isinstance(tokens, str | Mapping) or not isinstance(tokens, Iterable):
            raise BurstyError(f"the tokenizer must return a list of str, not {tokens!r:.40}")
        return spaced(list(tokens), escape=True)


class Absent(OwnTokenizer):
    """One that a model's file names and does not hold."""

    def spans(self, texts: list[str]) -> Spans:
        raise NeedsSetting(
            f"the model's file does not hold its tokenizer, {self}, so it cannot read raw text",
            Remedy("tokenizer", "FILE", "to name that tokenizer as the model is loaded"),
            Remedy("tokenizer", "verbatim", "if the text is tokens with spaces between"),
        )


class Subwords(OwnTokenizer):
    """A file, run by its maker's library. It is named by a digest of its content."""

    kind: ClassVar[str]
    library: ClassVar[str]
    _pieces: list[str]
    """By the library's ids."""
    _spelt: Spans

    def __new__(cls, content: bytes, source: str = "the model's tokenizer") -> Self:
        self = super().__new__(cls, f"{cls.kind}:{hashlib.sha256(content).hexdigest()[:12]}")
        self.content = content
        try:
            library = import_module(cls.library)
        except ImportError:
            raise BurstyError(
                f"{source}: needs the package {cls.library}; pip install 'bursty[{cls.library}]'"
            ) from None
        try:
            self._pieces = list(map(escaped, self._open(library)))
        except Exception as error:  # The libraries have no narrower class in common.
            raise BurstyError(f"{source}: {cls.library} cannot read it ({error})") from None
        self._spelt = spans_of([*(piece.encode() for piece in self._pieces), END_OF_TEXT, b"\n"])
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.content,)

    def _open(self, library: Any) -> list[str]:
        """Load `content`, and list its pieces."""
        raise NotImplementedError

    def _encode(self, lines: list[str]) -> tuple[Array, Array, list[str]]:
        """The ids of all lines, how many each has, and the spellings of ids past the last piece."""
        raise NotImplementedError

    def spans(self, texts: list[str]) -> Spans:
        valid = (t if t.isascii() else t.encode(errors="replace").decode() for t in texts)
        by_text = [text.split("\n") for text in valid]
        ids, sizes, others = self._encode(["" if s.isspace() else s for s in chain(*by_text)])
        breaks = np.full(len(sizes), len(self._pieces) + 1)
        breaks[np.cumsum(list(map(len, by_text))) - 1] -= 1
        spelt = self._spelt
        if others:
            spelt = concatenated(spelt, spans_of(escaped(other).encode() for other in others))
        return spelt.pick(np.insert(ids, np.cumsum(sizes), breaks))


class SentencePiece(Subwords):
    kind = library = "sentencepiece"
    _processor: Any

    def _open(self, library: Any) -> list[str]:
        self._processor = library.SentencePieceProcessor()
        self._processor.load_from_serialized_proto(self.content)
        return list(self._processor.id_to_piece(list(range(len(self._processor)))))

    def _encode(self, lines: list[str]) -> tuple[Array, Array, list[str]]:
        encode, unknown = self._processor.encode, self._processor.unk_id()
        each = encode(lines, return_type="numpy", num_threads=1)
        ids, sizes = np.concatenate(each), np.fromiter(map(len, each), np.int64, len(each))
        # As pieces, the library spells what it does not know. KenLM's users train on those.
        places, ends = np.flatnonzero(ids == unknown), np.cumsum(sizes)
        owners = np.searchsorted(ends, places, "right")
        again = np.unique(owners).tolist()
        pieces = {line: encode(lines[line], return_type=str) for line in again}
        pairs = zip(owners.tolist(), (places - ends[owners]).tolist(), strict=True)
        ids[places] = len(self._spelt.starts) + np.arange(len(places))
        return ids, sizes, [pieces[line][place] for line, place in pairs]

    def text_of(self, tokens: Sequence[str]) -> str:
        return str(self._processor.decode_pieces(list(tokens)))


class HuggingFace(Subwords):
    kind, library = "huggingface", "tokenizers"
    _compiled: Any
    _ids: dict[str, int]

    def _open(self, library: Any) -> list[str]:
        # Each of these would make a text's tokens depend on more than the text.
        settings = json.loads(self.content) | {"truncation": None, "padding": None}
        if settings["model"].get("dropout"):
            settings["model"]["dropout"] = None
        self._compiled = library.Tokenizer.from_str(json.dumps(settings)).compile()
        pieces = {number: piece for piece, number in self._compiled.get_vocab().items()}
        self._ids = {escaped(piece): number for number, piece in pieces.items()}
        return [pieces.get(number) or "<unk>" for number in range(max(pieces) + 1)]

    def _encode(self, lines: list[str]) -> tuple[Array, Array, list[str]]:
        each = [one.ids for one in self._compiled.encode_batch(lines, add_special_tokens=False)]
        return np.fromiter(chain(*each), np.int32), np.fromiter(map(len, each), np.int64), []

    def text_of(self, tokens: Sequence[str]) -> str:
        return str(self._compiled.decode([self._ids[each] for each in tokens if each in self._ids]))


def tokenizer_from(choice: TokenizerChoice) -> str:
    if isinstance(choice, OwnTokenizer) or (isinstance(choice, str) and choice in TOKENIZERS):
        return choice
    if callable(choice):
        return Function(choice)
    suffix = Path(choice).suffix.lower() if isinstance(choice, str | os.PathLike) else None
    if suffix not in (".model", ".json"):
        raise BurstyError(
            f"no tokenizer is called {choice!r:.60}; choose from {', '.join(TOKENIZERS)}, or give "
            "the path of a SentencePiece .model or a Hugging Face .json"
        )
    kind = SentencePiece if suffix == ".model" else HuggingFace
    return kind(Path(choice).read_bytes(), os.fspath(choice))


def tokenizer_arrays(tokenizer: str) -> dict[str, Array]:
    """What a native file holds of a tokenizer, besides its name."""
    content = tokenizer.content if isinstance(tokenizer, OwnTokenizer) else b""
    return {"tokenizer": np.frombuffer(content, np.uint8)} if content else {}


def with_tokenizer(stored: Stored, choice: TokenizerChoice | None) -> Stored:
    """With `choice`, if there is one, in place of the file's own."""
    if choice is None:
        return stored
    arrays = {name: array for name, array in stored.arrays.items() if name != "tokenizer"}
    return Stored(stored.kind, stored.settings | {"tokenizer": tokenizer_from(choice)}, arrays)


def stored_tokenizer(stored: Stored) -> str:
    name: str = stored.settings["tokenizer"]
    if isinstance(name, OwnTokenizer):
        return name
    if "tokenizer" in stored.arrays:
        kind = SentencePiece if name.startswith(SentencePiece.kind) else HuggingFace
        return kind(stored.arrays["tokenizer"].tobytes())
    return Absent(name) if OWN_NAME.fullmatch(name) else name
