import inspect
import pickle
import random
import weakref
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from bursty import BurstyError, Mixture, NgramModel
from bursty.lm.ngram.smoothing import SMOOTHING_METHODS
from bursty.text import token_ids
from bursty.text.tokenizers import TOKENIZERS
from tests.lm.ngram.texts import random_lines

TRAIN, TEST = random_lines(0, 200, 50), random_lines(1, 50, 55)


@pytest.mark.parametrize("method", SMOOTHING_METHODS)
@pytest.mark.parametrize("name", ["model.lm", "model.arpa", "model.arpa.gz"])
def test_saving_and_loading_changes_no_score(method, name, tmp_path):
    model = NgramModel(4, method, "words").fit(TRAIN)
    model.save(tmp_path / name)
    loaded = NgramModel.load(tmp_path / name)
    assert (loaded.tokenizer, loaded.order) == ("words", 4)
    np.testing.assert_array_equal(loaded.score(TEST + TRAIN), model.score(TEST + TRAIN))


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_one_sentence_scores_as_in_a_batch(tokenizer):
    odd = [
        "",
        " ",
        "w0\n",
        "w0\r\nw1",
        " w1\tW2 ",
        "<s> w0 </s>",
        "<unk> w0",
        "é e\u0301",
        "w0\xa0w1",
    ]
    lines = [*TEST, *odd, "w0\x00w1\x1cw2", "привет, мир", "a▁b", "w0 " * 700, "x" * 8, "\ud800 w0"]
    model = NgramModel(3, tokenizer=tokenizer).fit([*TRAIN, "é привет мир"])
    assert [model.score(line) for line in lines] == pytest.approx(model.score(lines), abs=1e-9)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_so_does_any_line_of_awkward_parts(tokenizer):
    parts = ["w0", "w1", "W2", "a", "é", "e\u0301", "long-word-of-19-bytes", "<s>", "<unk>", "▁"]
    parts += [*map(chr, range(33)), *" " * 30, "\x7f", "\xa0", "\u200d"]
    rng = random.Random(0)
    lines = ["".join(rng.choices(parts, k=rng.randrange(12))) for _ in range(400)]
    lines += [("a " * 3000)[:length] for length in (*range(20), *range(1016, 1028), 5999, 6000)]
    model = NgramModel(3, tokenizer=tokenizer).fit(lines[::2])
    assert [model.score(line) for line in lines] == pytest.approx(model.score(lines), abs=1e-9)


def test_score_is_an_ordinary_method():
    model = NgramModel(3).fit(TRAIN)
    expected = model.score(TEST[0])
    assert [*inspect.signature(model.score).parameters] == ["text", "bos", "eos"]
    assert pickle.loads(pickle.dumps(model.score))(TEST[0]) == expected
    arrays = weakref.ref(model.backoff)
    del model
    assert arrays() is None


def test_scores_do_not_depend_on_batches(monkeypatch):
    model = NgramModel(3).fit(TRAIN)
    documents = ["\n".join(TEST), "", "w0"]
    whole = model.score(documents)
    monkeypatch.setattr(token_ids, "BATCH_CHARACTERS", 40)
    assert model.score(documents) == pytest.approx(whole)
    assert whole[0] == pytest.approx(model.score(TEST).sum())


@pytest.mark.parametrize("method", ["modified-kneser-ney", "katz", "mle", "additive"])
def test_samples_follow_the_distribution(method):
    model = NgramModel(3, method).fit(random_lines(2, 100, 6))
    expected = {word: 3000 * p for word, p in model.next("w1 w0", 0).items() if p}
    sentences = model.sample(3000, seed=0, context="w1 w0", max_length=1)
    drawn = Counter([*sentence.split(), "</s>"][2] for sentence in sentences)
    assert drawn.keys() <= expected.keys()
    assert (
        chisquare([drawn[w] for w in expected], [*expected.values()], sum_check=False).pvalue
        > 0.001
    )
    assert model.sample(5, seed=1) == model.sample(5, seed=1) != model.sample(5, seed=2)


def test_a_character_model_sees_a_contexts_last_space():
    model = NgramModel(3, "mle", "characters").fit("ab cd")
    assert [*model.next("ab", 1), *model.next("ab ", 1)] == ["▁", "c"]
    assert model.sample(1) == ["ab cd"]
    assert "▁" not in NgramModel(2, tokenizer="characters").fit("中文").vocabulary.words


def test_vocabulary_by_size_and_count():
    text = "a a a b b c"
    assert NgramModel(2, min_count=2).fit(text).vocabulary.words[3:] == ["a", "b"]
    model = NgramModel(1, "mle", vocabulary_size=1).fit(text)
    assert model.next(top=0) == pytest.approx({"a": 3 / 7, "<unk>": 3 / 7, "</s>": 1 / 7})


def test_a_file_name_is_never_taken_for_text(cases):
    path = cases / "tiny" / "train.txt"
    with pytest.raises(BurstyError, match="name of a file"):
        NgramModel().fit(str(path))
    assert NgramModel(3).fit(path).perplexity(path.with_name("test.txt")) == pytest.approx(6.742874)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.fit(pd.DataFrame({"text": TRAIN})), "one column of texts.*DataFrame"),
        (lambda model: model.perplexity({"a": "w0"}), "one column of texts.*dict"),
        (lambda model: model.fit(["w0", None]), "document 1 is None"),
        (lambda model: model.score([["w0 w1", "w2"]]), "hold white space"),
        (lambda model: model.score([["w0"], "w1"]), "all as lists of tokens"),
        (lambda model: model.score([[1, 2]]), "every token must be a str"),
        (lambda model: model.fit(str(Path(__file__).parent)), "name of a file or folder"),
        (lambda model: model.next(3), "must be a str"),
        (lambda model: NgramModel(prune=1), "a threshold per order"),
        (lambda model: Mixture([model, "b.lm"]), "fitted or loaded"),
    ],
)
def test_arguments_of_the_wrong_kind_are_refused(call, message):
    with pytest.raises(BurstyError, match=message):
        call(NgramModel(2).fit(TRAIN))


def test_models_pickle_and_refit():
    model = pickle.loads(pickle.dumps(NgramModel(2, "katz")))
    with pytest.raises(BurstyError, match="not fitted"):
        model.score("w0")
    first = model.fit(TRAIN).score("w0 w1")
    assert pickle.loads(pickle.dumps(model)).score("w0 w1") == first
    assert model.fit(TEST).score("w0 w1") == NgramModel(2, "katz").fit(TEST).score("w0 w1") != first
