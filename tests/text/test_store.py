import random
import re
import unicodedata
from itertools import groupby

import numpy as np
import pytest

from bursty.records.document import Document
from bursty.text import token_ids
from bursty.text.store import TokenStore, tokenize
from bursty.text.tokenizers import TOKENIZERS
from bursty.text.vocabulary import Vocabulary

PIECES = [
    *"ab AB \t\n\r\x0b\x1c\x00.,'7é\xa0\u2003\u3000\u2028",
    *["e\u0301", "Straße", "हिन्दी", "中文", "ПРИВЕТ", "😀", "\r\n", "longerthaneight", "x" * 70],
]


def slow_words(line, tokenizer):
    if tokenizer == "verbatim":
        return re.findall(r"[^\t-\r\x1c- ]+", line)
    line = unicodedata.normalize("NFC", line)
    if tokenizer == "whitespace":
        return line.split()
    if tokenizer == "characters":
        return list("▁".join(line.split()))
    kinds = "LMN" if tokenizer == "words" else "LM"
    runs = groupby(line.lower(), lambda c: unicodedata.category(c)[0] in kinds)
    return ["".join(run) for kept, run in runs if kept]


def slow_tokens(text, tokenizer):
    lines = (slow_words(line, tokenizer) for line in re.split("\r|\n", text))
    return [token for words in lines if words for token in ["<s>", *words, "</s>"]]


def spelt(store):
    words = np.array(store.vocabulary.words, dtype=object)[store.tokens]
    return [list(part) for part in np.split(words, store.documents[1:-1])]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_tokens_are_those_of_the_plain_rule_whatever_the_batch_size(tokenizer, monkeypatch):
    rng = random.Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randrange(200))) for _ in range(100)]
    whole = tokenize(texts, tokenizer)
    assert spelt(whole) == [slow_tokens(text, tokenizer) for text in texts]
    monkeypatch.setattr(token_ids, "BATCH_CHARACTERS", 100)
    for store in tokenize(texts, tokenizer), tokenize(texts, tokenizer, whole.vocabulary):
        assert store.vocabulary == whole.vocabulary
        np.testing.assert_array_equal(store.tokens, whole.tokens)
        np.testing.assert_array_equal(store.documents, whole.documents)


def test_invisible_characters_neither_split_words_nor_make_them():
    text = "می\u200cخواهم ශ්\u200dරී Sil\xadbe 👩\u200d💻 ❤\ufe0f ok\u200d"
    expected = ["می\u200cخواهم", "ශ්\u200dරී", "silbe", "ok"]
    assert tokenize(text, "words").vocabulary.words[3:] == expected


def test_every_space_of_str_split_separates_words():
    spaces = [chr(code) for code in range(0x110000) if chr(code).isspace()]
    assert tokenize("a".join(spaces)).vocabulary.words[3:] == ["a"]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_markers_in_the_text_are_boundaries(tokenizer):
    marked = tokenize("<s> a b </s>\n<s> c </s> <s> d\n<s> </s>", tokenizer)
    assert spelt(marked) == spelt(tokenize("a b\nc\nd", tokenizer))


def test_long_words_that_share_a_beginning_stay_distinct():
    words = [f"commonprefix{number}" for number in range(5000)]
    assert tokenize(" ".join(words * 2)).vocabulary.words[3:] == words


def test_only_mapped_words_count_as_unknown():
    fixed = Vocabulary(["a"])
    for store in (
        tokenize("a <unk> b", vocabulary=fixed),
        tokenize("a <unk> b").with_vocabulary(fixed),
    ):
        assert store.tokens.tolist() == [1, 3, 0, 0, 2]
        assert store.unknown.tolist() == [3]


def test_pieces_of_a_file_are_one_document():
    store = tokenize([Document("a\n", continues=True), Document("b\n"), "", "c"])
    assert store.documents.tolist() == [0, 6, 6, 9]


def test_selection_and_saving(tmp_path):
    store = tokenize(["a\nb", "c z", "d"], vocabulary=Vocabulary("abcd"))
    store.select(np.array([1, 0])).save(tmp_path / "store")
    chosen = TokenStore.load(tmp_path / "store")
    assert spelt(chosen) == spelt(tokenize(["c <unk>", "a\nb"]))
    assert chosen.unknown.tolist() == [2]
    assert spelt(store.select_sentences(np.array([0, 1, 3]))) == spelt(tokenize(["a\nb", "d"]))


def test_frequent_words():
    store = tokenize("a b b c c c d d")
    assert store.frequent_words(min_count=2).words[3:] == ["b", "c", "d"]
    assert store.frequent_words(size=2).words[3:] == ["b", "c"]
