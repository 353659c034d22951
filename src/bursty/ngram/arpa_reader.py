"""Reading ARPA files as SRILM, IRSTLM, KenLM and others write them."""

import logging
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bursty.arrays import Array
from bursty.jit import kernel
from bursty.machine import prefetch
from bursty.ngram.arpa_lines import Entries, field_text, parse_entries
from bursty.ngram.arpa_sections import Sections
from bursty.ngram.arpa_writer import TOKENIZER_NOTE, ZERO, ZERO_NOTE
from bursty.ngram.backoff import Backoff
from bursty.ngram.counts import tally
from bursty.ngram.editing import trie_of
from bursty.ngram.search import with_fences
from bursty.ngram.smoothing import MAX_ORDER
from bursty.ngram.trie import Trie, check_size
from bursty.outputs import PathLike
from bursty.parallel import ordered_map
from bursty.text.interning import ABSENT
from bursty.text.tokenizers import TOKENIZERS
from bursty.text.vocabulary import BOS, EOS, MARKERS, UNK, Vocabulary

_NO_UNKNOWN_WORD = -100.0  # what KenLM gives <unk> in a file that lacks it
_COUNT = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})", re.ASCII)
_CAPITAL_UNK = re.compile(rb"(?<=[ \t])<UNK>(?![^ \t\n])")
_LOOK_AHEAD = 24


class _Level(NamedTuple):
    words: Array
    values: Array
    """[node, 2]: log10 probability and weight."""
    starts: Array
    """The child ranges of the level below."""


def read_arpa(path: PathLike, encoding: str = "utf-8") -> tuple[Backoff, Vocabulary, str]:
    """The model, its vocabulary and its tokenizer."""
    file = Sections(path, encoding)
    tokenizer, has_zeros, sizes = _read_header(file)
    file.expect("\\1-grams:")
    unigrams = b"".join(file.body())
    # As in KenLM, <UNK> is the unknown word of a file that has no <unk>.
    capital = b"<unk>" not in unigrams and bool(_CAPITAL_UNK.search(unigrams))

    def respell(text: bytes) -> bytes:
        return _CAPITAL_UNK.sub(b"<unk>", text) if capital else text

    vocabulary, first = _read_unigrams(file, respell(unigrams), sizes[0])
    levels = [first]
    for order, size in enumerate(sizes[1:], 2):
        heading = f"\\{order}-grams:"
        texts: Iterable[bytes] = ()
        if size or file.heading == heading:
            file.expect(heading)
            texts = map(respell, file.body())
        levels = _read_level(file, texts, vocabulary, levels, size)
    file.expect("\\end\\")
    file.finish()
    model = _assemble(levels)
    for values in (model.all_probabilities, model.all_weights) if has_zeros else ():
        values[values == ZERO] = -np.inf
    model.all_probabilities[BOS] = -np.inf
    return model, vocabulary, tokenizer


def _read_header(file: Sections) -> tuple[str, bool, list[int]]:
    tokenizer, has_zeros = "whitespace", False
    while True:
        for line in file.lines():
            if line in ("iARPA", "qARPA") or line.startswith("mmap lm "):
                raise file.error(
                    "this is IRSTLM's or KenLM's own format; give the ARPA file that it was made "
                    "from, or make one with `compile-lm --text=yes`"
                )
            if line.startswith(TOKENIZER_NOTE):
                tokenizer = line.removeprefix(TOKENIZER_NOTE)
                if tokenizer not in TOKENIZERS:
                    raise file.error(f"no tokenizer is called {tokenizer[:60]!r}")
            has_zeros |= line == ZERO_NOTE
        if file.heading in (None, "\\data\\"):
            break
        file.line += 1
    file.expect("\\data\\")
    sizes: list[int] = []
    for line in filter(None, file.lines()):
        match = _COUNT.fullmatch(line)
        if not match or int(match[1]) != len(sizes) + 1:
            raise file.error(f"expected `ngram {len(sizes) + 1}=COUNT`, not {line[:60]!r}")
        sizes.append(int(match[2]))
    if not 1 <= len(sizes) <= MAX_ORDER:
        raise file.error(f"the header declares {len(sizes)} orders, not 1 to {MAX_ORDER}")
    return tokenizer, has_zeros, sizes


def _read_unigrams(file: Sections, text: bytes, declared: int) -> tuple[Vocabulary, _Level]:
    vocabulary = Vocabulary()

    def read(text: bytes) -> tuple[tuple[Array, Array], int]:
        entries = parse_entries(text, 1)
        vocabulary.interner.reserve(len(entries.values) + len(MARKERS))
        ids = vocabulary.interner.add(entries.words)
        if (np.bincount(ids) > 1).any():
            again = np.setdiff1d(np.arange(len(ids)), np.unique(ids, return_index=True)[1])[0]
            raise entries.fault(again, f"{field_text(entries.words, again)!r} is listed twice")
        return (ids, entries.values), entries.n_lines

    [(ids, listed)] = file.parse([text], read)
    file.check_count(1, len(ids), declared)
    if file.heading is not None:
        for marker in BOS, EOS:
            if marker not in ids:
                raise file.error(f"the 1-grams that end here lack {MARKERS[marker]}")
        if UNK not in ids:
            logging.getLogger("bursty").warning(
                "%s: has no <unk>, so unknown words score %g; go by perplexity_known",
                *(file.path, _NO_UNKNOWN_WORD),
            )
    values = np.zeros((len(vocabulary), 2), np.float32)
    values[UNK, 0] = _NO_UNKNOWN_WORD
    values[ids] = listed
    return vocabulary, _Level(np.arange(len(vocabulary), dtype=np.int32), values, ids[:0])


class _Piece(NamedTuple):
    parents: Array
    words: Array
    values: Array
    orphans: Array
    """The rows of those n-grams whose context is not listed."""


def _read_level(
    file: Sections,
    texts: Iterable[bytes],
    vocabulary: Vocabulary,
    levels: list[_Level],
    declared: int,
) -> list[_Level]:
    order = len(levels) + 1
    indexes = [with_fences(level.words) for level in levels]

    def contexts(rows: Array) -> Array:
        nodes = np.ascontiguousarray(rows[:, 0])
        for column, level in enumerate(levels[1:], 1):
            nodes = indexes[column].children(level.starts, nodes, rows[:, column])
        return nodes

    def read(text: bytes) -> tuple[_Piece, int]:
        entries = parse_entries(text, order)
        rows = _word_ids(entries, vocabulary, order).reshape(-1, order)
        parents = contexts(rows)
        piece = _Piece(parents, rows[:, -1].copy(), entries.values.copy(), rows[parents < 0])
        return piece, entries.n_lines

    pieces = file.parse(texts, read) or [read(b"")[0]]
    size = sum(len(piece.words) for piece in pieces)
    file.check_count(order, size, declared)
    check_size(size)
    if any(len(piece.orphans) for piece in pieces):
        known = _assemble(levels)
        rows = known.trie.rows(order - 2)
        levels = _with_contexts(
            known, levels, np.concatenate([piece.orphans[:, :-1] for piece in pieces])
        )
        indexes = [with_fences(level.words) for level in levels]
        for piece in pieces:
            whole = rows[piece.parents] if len(rows) else piece.orphans[:, :-1]
            whole[piece.parents < 0] = piece.orphans[:, :-1]
            piece.parents[:] = contexts(whole)
    level = _sort(pieces, len(levels[-1].words), size)
    if (twin := _first_disorder(level.words, level.starts)) >= 0:
        row = _assemble([*levels, level]).trie.rows(order - 1, slice(twin, twin + 1))[0]
        ngram = " ".join(vocabulary.words[word] for word in row)
        raise file.error(f"the {order}-grams that end here list {ngram[:200]!r} twice")
    return [*levels, level]


def _word_ids(entries: Entries, vocabulary: Vocabulary, order: int) -> Array:
    ids = vocabulary.interner.find(entries.words)
    if ids.min(initial=0) == ABSENT:
        field = int(ids.argmin())
        word = field_text(entries.words, field)
        raise entries.fault(field // order, f"{word!r} is not among the 1-grams")
    return ids


def _sort(pieces: list[_Piece], n_parents: int, size: int) -> _Level:
    """A counting sort by parent, which is all that most toolkits' orders need."""
    cursors = np.zeros(n_parents + 2, np.int32)
    for piece in pieces:
        tally(piece.parents, -2, cursors)
    np.cumsum(cursors, out=cursors)
    level = _Level(np.empty(size, np.int32), np.empty((size, 2), np.float32), cursors[:-1])
    for piece in pieces:
        values = piece.values.view(np.int64).reshape(-1), level.values.view(np.int64).reshape(-1)
        _scatter(piece.parents, cursors[1:], piece.words, level.words, *values)
    if _first_disorder(level.words, level.starts) < 0:
        return level
    parents = np.repeat(np.arange(n_parents), np.diff(level.starts))
    order = np.argsort(parents << 32 | level.words)
    return _Level(level.words[order], level.values[order], level.starts)


def _assemble(levels: list[_Level]) -> Backoff:
    model = Backoff.allocate(Trie.allocate([len(level.words) for level in levels]))

    def fill(k: int) -> None:
        model.trie.words[k][:], model.probabilities[k][:] = levels[k].words, levels[k].values[:, 0]
        if k:
            model.trie.starts[k - 1][:] = levels[k].starts
            model.weights[k - 1][:] = levels[k - 1].values[:, 1]

    list(ordered_map(fill, range(len(levels))))
    return model


def _with_contexts(model: Backoff, levels: list[_Level], missing: Array) -> list[_Level]:
    """List contexts that pruning removed, at the probability they back off to and a weight of 1."""
    old = model.trie
    trie = trie_of([*map(old.rows, range(old.order)), missing], old.sizes[0], old.order)
    extended = levels[:1]
    for level in range(1, old.order):
        values = np.zeros((trie.sizes[level], 2), np.float32)
        values[:, 0] = model.conditional(trie.rows(level))
        values[trie.find(old.rows(level))] = levels[level].values
        extended.append(_Level(trie.words[level], values, trie.starts[level - 1]))
    return extended


@kernel
def _scatter(
    parents: Array, cursors: Array, words: Array, to_words: Array, values: Array, to_values: Array
) -> None:
    last = len(parents) - 1
    for i in range(len(parents)):
        prefetch(cursors, parents[min(i + 2 * _LOOK_AHEAD, last)])
        ahead = cursors[np.uint32(parents[min(i + _LOOK_AHEAD, last)])]
        prefetch(to_words, ahead)
        prefetch(to_values, ahead)
        place = np.uint32(cursors[np.uint32(parents[i])])
        cursors[np.uint32(parents[i])] += 1
        to_words[place], to_values[place] = words[i], values[i]


@kernel
def _first_disorder(words: Array, starts: Array) -> int:
    """The first node that does not follow its elder sibling in word order, or -1."""
    for parent in range(len(starts) - 1):
        for node in range(starts[parent] + 1, starts[parent + 1]):
            if words[node] <= words[node - 1]:
                return node
    return -1
