"""Shannon (1948): approximations to a language, and what each costs in bits per character."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bursty.lm.ngram.model import NgramModel
from bursty.text.store import TokenStore, tokenize
from bursty.text.tokenizers import TOKENIZERS, join_tokens
from bursty.text.vocabulary import FIRST_WORD, Vocabulary

_BITS_PER_LOG10 = math.log2(10)
_SPELLING_ORDER = 5


def shannon_table(
    corpus: str,
    texts: Mapping[str, Sequence[str]],
    character_orders: int,
    word_orders: int,
    sample_length: int,
    seed: int,
) -> pd.DataFrame:
    """Every row codes the same test text: its letters, spaces and sentence ends."""
    train, valid, test = (
        list(map(letters_only, texts[part])) for part in ("train", "valid", "test")
    )
    n_symbols = sum(map(len, test))

    characters = tokenize(train, "characters")
    symbols = characters.vocabulary.words[FIRST_WORD:]
    # The end of a sentence is one symbol more.
    rows = [("characters", 0, math.log2(len(symbols) + 1), _uniform(symbols, sample_length, seed))]
    for order in range(1, character_orders + 1):
        bits = _bits(NgramModel(order).fit(characters, tune=valid), test)
        sample = _sample(characters, order, sample_length, seed + len(rows))
        rows.append(("characters", order, bits / n_symbols, sample))

    words = tokenize(train)
    closed = words.with_vocabulary(words.frequent_words(min_count=2))
    spelling = _spelling_bits(closed.vocabulary, train, valid, test)
    for order in range(1, word_orders + 1):
        bits = _bits(NgramModel(order).fit(closed, tune=valid), test) + spelling
        sample = _sample(words, order, sample_length, seed + len(rows))
        rows.append(("words", order, bits / n_symbols, sample))
    table = pd.DataFrame(rows, columns=["unit", "order", "bits_per_character", "sample"])
    table.insert(0, "corpus", corpus)
    return table


def letters_only(text: str) -> str:
    """Shannon's alphabet: lower-case words, each followed by one space or line end."""
    lines = TOKENIZERS["letters"](text.replace("'", "")).split("\n")
    return "".join(" ".join(line.split()) + "\n" for line in lines if line.strip())


def _bits(model: NgramModel, test: list[str]) -> float:
    return -model.evaluate(test).log10_probability * _BITS_PER_LOG10


def _spelling_bits(known: Vocabulary, *parts: list[str]) -> float:
    """The cost of spelling out each test word that a word model can only call `<unk>`."""
    listed = set(known.words)
    train, valid, test = (
        [word for text in part for word in text.split() if word not in listed] for part in parts
    )
    if not test:
        return 0.0
    speller = NgramModel(_SPELLING_ORDER, tokenizer="characters")
    return _bits(speller.fit(train or known.words[FIRST_WORD:], tune=valid or None), test)


def _uniform(symbols: Sequence[str], length: int, seed: int) -> str:
    drawn = np.random.default_rng(seed).choice(sorted(symbols), length)
    return join_tokens(drawn.tolist(), "characters").strip()


def _sample(train: TokenStore, order: int, length: int, seed: int) -> str:
    """Text drawn with the training text's own frequencies, as Shannon drew his."""
    model = NgramModel(order, "mle").fit(train)
    sentences = (sentence.strip() for sentence in model.sample(20, seed, max_length=length))
    text = ". ".join(filter(None, sentences))
    return text[:length].rpartition(" ")[0] or text[:length]
