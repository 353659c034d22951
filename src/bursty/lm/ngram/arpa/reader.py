"""Reading ARPA files as SRILM, IRSTLM, KenLM and others write them."""

import logging
import re
from collections.abc import Iterable

import numpy as np

from bursty.lm.ngram.arpa.assembly import Piece, fill_level, with_contexts
from bursty.lm.ngram.arpa.lines import Entries, field_text, parse_entries
from bursty.lm.ngram.arpa.sections import Sections
from bursty.lm.ngram.arpa.writer import TOKENIZER_NOTE, ZERO, ZERO_NOTE
from bursty.lm.ngram.backoff import Backoff
from bursty.lm.ngram.search import with_fences
from bursty.lm.ngram.smoothing import MAX_ORDER
from bursty.lm.ngram.trie import Trie
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike
from bursty.text.interning import ABSENT
from bursty.text.own_tokenizers import OWN_NAME, Absent
from bursty.text.tokenizers import TOKENIZERS
from bursty.text.vocabulary import BOS, EOS, MARKERS, UNK, Vocabulary

_NO_UNKNOWN_WORD = -100.0  # what KenLM gives <unk> in a file that lacks it
_COUNT = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})", re.ASCII)
_CAPITAL_UNK = re.compile(rb"(?<=[ \t])<UNK>(?![^ \t\n])")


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

    vocabulary, values = _read_unigrams(file, respell(unigrams), sizes[0])
    try:
        model = Backoff.allocate(Trie.allocate([len(vocabulary), *sizes[1:]]))
    except (MemoryError, BurstyError):
        raise file.error(f"the header declares {sum(sizes):,} n-grams, too many to hold") from None
    model.probabilities[0][:] = values[:, 0]
    for weights in model.weights[:1]:
        weights[:] = values[:, 1]
    for order, size in enumerate(sizes[1:], 2):
        heading = f"\\{order}-grams:"
        texts: Iterable[bytes] = ()
        if size or file.heading == heading:
            file.expect(heading)
            texts = map(respell, file.body())
        model = _read_level(file, texts, vocabulary, model, order)
    file.expect("\\end\\")
    file.finish()
    for values in (model.all_probabilities, model.all_weights) if has_zeros else ():
        values[values == ZERO] = -np.inf
    model.all_probabilities[BOS] = -np.inf
    return model, vocabulary, tokenizer


def _read_header(file: Sections) -> tuple[str, bool, list[int]]:
    tokenizer, has_zeros = "whitespace", False
    while True:
        for line in file.lines():
            if line in ("iARPA", "qARPA"):
                raise file.error(
                    "this is IRSTLM's own format; give the ARPA file that it was made "
                    "from, or make one with `compile-lm --text=yes`"
                )
            if line.startswith(TOKENIZER_NOTE):
                tokenizer = line.removeprefix(TOKENIZER_NOTE)
                if OWN_NAME.fullmatch(tokenizer):
                    tokenizer = Absent(tokenizer)
                elif tokenizer not in TOKENIZERS:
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


def _read_unigrams(file: Sections, text: bytes, declared: int) -> tuple[Vocabulary, Array]:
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
    return vocabulary, values


def _read_level(
    file: Sections, texts: Iterable[bytes], vocabulary: Vocabulary, model: Backoff, order: int
) -> Backoff:
    """Fill in one order of `model`, or of a larger copy if the file leaves contexts out."""
    trie = model.trie
    indexes = [with_fences(words) for words in trie.words[1 : order - 1]]

    def read(text: bytes) -> tuple[Piece, int]:
        entries = parse_entries(text, order)
        rows = _word_ids(entries, vocabulary, order).reshape(-1, order)
        parents = np.ascontiguousarray(rows[:, 0])
        for level, index in enumerate(indexes):
            parents = index.children(trie.starts[level], parents, rows[:, level + 1])
        piece = Piece(parents, rows[:, -1].copy(), entries.values.copy(), rows[parents < 0, :-1])
        return piece, entries.n_lines

    pieces = file.parse(texts, read)
    if file.heading is None:
        file.expect("\\end\\")
    file.check_count(order, sum(len(piece.words) for piece in pieces), trie.sizes[order - 1])
    if any(len(piece.orphans) for piece in pieces):
        model = with_contexts(model, order - 1, pieces)
    if (twin := fill_level(model, order - 1, pieces)) >= 0:
        row = model.trie.rows(order - 1, slice(twin, twin + 1))[0]
        ngram = " ".join(vocabulary.words[word] for word in row)
        raise file.error(f"the {order}-grams that end here list {ngram[:200]!r} twice")
    return model


def _word_ids(entries: Entries, vocabulary: Vocabulary, order: int) -> Array:
    ids = vocabulary.interner.find(entries.words)
    if ids.min(initial=0) == ABSENT:
        field = int(ids.argmin())
        word = field_text(entries.words, field)
        raise entries.fault(field // order, f"{word!r} is not among the 1-grams")
    return ids
