import re
import zlib
from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from bursty import BurstyError, Vectorizer
from bursty.text import features
from bursty.text.alphabets import raw_alphabet
from bursty.text.feature_counts import count_features


def words_of(text):
    content = features.encoded([text])[:-1]
    starts, ends = features.unpacked(features.occurrences(content, raw_alphabet(), 0)[2])
    return [content[a:b].tobytes().decode() for a, b in zip(starts, ends, strict=True)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't 'go'!! 3x\xa0y", "Don't ' go ' ! ! 3x y"),
        ("東京のホテルです", "東 京 の ホテル です"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("ok😀❤️", "ok 😀 ❤️"),
        ("cafe\u0301", "café"),
    ],
)
def test_words(text, words):
    assert words_of(text) == words.split()


def spelt_out(text, family):
    """The slow, obvious version."""
    written = re.findall(r"\w+|\S", text)
    words, line = [word.lower() for word in written], f" {' '.join(text.lower().split())} "

    def runs(items, *lengths):
        return [tuple(items[i : i + n]) for n in lengths for i in range(len(items) - n + 1)]

    return (
        words
        and [
            words + [word for word in written if word != word.lower()],
            runs(["<s>", *words, "</s>"], 2),
            words[:6] + runs(["<s>", *words[:6]], 2),
            *(runs(line, length) for length in (2, 3, 5)),
        ][family]
    )


@pytest.mark.parametrize("family", features.FAMILIES)
def test_counts_are_those_of_the_strings(family):
    generator, letters = np.random.default_rng(0), list("abcdeABéЖж𐐀 !\n  ")
    texts = ["".join(generator.choice(letters, size)) for size in generator.integers(400, size=200)]
    texts += ["", " "]
    content = features.encoded(texts)
    found = count_features(
        content, features.text_starts(content, len(texts)), raw_alphabet(), family
    )
    numbers = {}
    for row, text in enumerate(texts):
        counts, own = Counter(spelt_out(text, family)), slice(*found.edges[row : row + 2])
        expected = [numbers.setdefault(each, len(numbers)) for each in counts]
        assert found.features[own].tolist() == expected
        assert found.counts[own].tolist() == list(counts.values())


def test_keys_stay_those_that_saved_classifiers_hold():
    text = features.encoded(["Don’t GO, Élan! Жук 東京のホテル हिन्दी 😀"])[:-1]
    keys = [features.occurrences(text, raw_alphabet(), each)[0] for each in features.FAMILIES]
    assert zlib.crc32(np.concatenate(keys)) == 1434682275


TEXTS = ["the cat sat on the mat", "a cat sat\nin New York", "", "the mat", "cat"]


@pytest.mark.parametrize("ngram_range", [(1, 1), (1, 2), (2, 3)])
@pytest.mark.parametrize("tokenizer", ["whitespace", str.split])
def test_a_vectorizers_ngrams_are_scikit_learns(ngram_range, tokenizer):
    settings = {"ngram_range": ngram_range, "stop_words": ["on"]}
    ours = Vectorizer(tokenizer, **settings)
    theirs = CountVectorizer(token_pattern=r"\S+", lowercase=False, **settings).fit(TEXTS)
    fitted, new = ours.fit_transform(TEXTS), ["the new cat sat on the mat the mat", "sat"]
    order = np.argsort(ours.get_feature_names_out())
    assert ours.get_feature_names_out()[order].tolist() == theirs.get_feature_names_out().tolist()
    assert (fitted[:, order] != theirs.transform(TEXTS)).nnz == 0
    assert (ours.transform(new)[:, order] != theirs.transform(new)).nnz == 0


def test_a_vectorizers_other_settings():
    names = Vectorizer(min_count=2, ngram_range=(2, 2)).fit(TEXTS).get_feature_names_out()
    assert sorted(names) == ["cat sat", "the mat"]
    names = Vectorizer("characters", ngram_range=(3, 3)).fit(["a bc"]).get_feature_names_out()
    assert sorted(names) == [" bc", "a b"]
    assert Vectorizer(lambda text: text.split(",")).fit_transform(["New York,Paris"]).shape == (
        1,
        2,
    )
    with pytest.raises(BurstyError, match="ngram_range"):
        Vectorizer(ngram_range=(2, 1)).fit(TEXTS)
    with pytest.raises(BurstyError, match="a list of str"):
        Vectorizer(str.lower).fit(TEXTS)
