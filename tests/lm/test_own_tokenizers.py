"""Models of a user's own tokens: from a SentencePiece file, a tokenizer.json, a function, lists."""

import pickle
import sys

import pytest
import sentencepiece
import tokenizers

from bursty import AdaptiveModel, BurstyError, Mixture, NgramModel, load
from bursty.runtime.errors import NeedsSetting
from tests.lm.subwords import sentencepiece_model, tokenizer_json

TRAIN = ["the kettle is hot", "the stove is hot", "fill the kettle", "the cup is empty"] * 3
TEST = ["the kettle is empty", "The  ﬁre\tis 中文 <s> hot", "", "fill the cup"]


def halves(line):
    return [part for word in line.split() for part in (word[:2], word[2:]) if part]


@pytest.fixture(scope="module", params=["sentencepiece", "huggingface", "function"])
def own(request, tmp_path_factory):
    """What a model is given, and the same tokenizer run directly."""
    folder = tmp_path_factory.mktemp("tokenizer")
    if request.param == "function":
        return halves, halves
    if request.param == "sentencepiece":
        path = sentencepiece_model(folder, TRAIN)
        pieces = sentencepiece.SentencePieceProcessor(model_file=str(path))
        return path, lambda line: pieces.encode(line, out_type=str)
    path = tokenizer_json(folder)
    compiled = tokenizers.Tokenizer.from_file(str(path)).compile()
    return path, lambda line: compiled.tokenize(line, truncation=None)


def test_raw_text_scores_as_its_tokens_do(own):
    choice, cut = own
    model, by_hand = NgramModel(3, tokenizer=choice).fit(TRAIN), NgramModel(3).fit(map(cut, TRAIN))
    assert model.vocabulary == by_hand.vocabulary
    expected = by_hand.score([cut(line) for line in TEST])
    assert [model.score(line) for line in TEST] == pytest.approx(expected)
    assert model.score([cut(line) for line in TEST]) == pytest.approx(expected)
    assert pickle.loads(pickle.dumps(model)).score(TEST) == pytest.approx(expected)
    assert model.score(f"{TEST[0]}\n \n{TEST[3]}\n") == pytest.approx(expected[0] + expected[3])
    state = model.state()
    for token in cut("the kettle"):
        _, state = state.step(token)
    assert state == model.state("fill\nthe kettle ") == model.state(cut("the kettle"))
    assert model.state("the kettle\n") == model.state()


@pytest.mark.parametrize("kind", [NgramModel, AdaptiveModel])
@pytest.mark.parametrize("make", [lambda at: sentencepiece_model(at, TRAIN), tokenizer_json])
def test_a_native_file_holds_its_tokenizer(kind, make, tmp_path):
    path = make(tmp_path)
    model = kind(3, tokenizer=path).fit(TRAIN * 5)
    model.save(tmp_path / "model.lm")
    path.unlink()
    assert load(tmp_path / "model.lm").score(TEST) == pytest.approx(model.score(TEST))


@pytest.mark.parametrize("make", [lambda at: sentencepiece_model(at, TRAIN), tokenizer_json])
def test_samples_are_text(make, tmp_path):
    assert NgramModel(4, "mle", make(tmp_path)).fit(TRAIN[:1]).sample() == TRAIN[:1]


def test_a_file_without_its_tokenizer_refuses_raw_text_until_given_it(own, tmp_path, caplog):
    choice, cut = own
    model = NgramModel(3, tokenizer=choice).fit(TRAIN)
    model.save(path := tmp_path / ("model.lm" if callable(choice) else "model.arpa"))
    assert "does not hold the tokenizer" in caplog.text
    with pytest.raises(NeedsSetting, match="cannot read raw text"):
        load(path).score(TEST[0])
    assert [
        load(path, tokenizer=choice).score(TEST[0]),
        load(path, tokenizer="verbatim").score(" ".join(cut(TEST[0]))),
        *load(path).score([cut(TEST[0])]),
    ] == pytest.approx([model.score(TEST[0])] * 3)


def test_lists_escape_the_tokenizer_and_a_functions_spaces_are_tokens():
    assert NgramModel(2, tokenizer="words").fit([["It's", "A"]]).vocabulary.words[3:] == [
        "It's",
        "A",
    ]
    model = NgramModel(2, "mle", list).fit(["a b"])
    assert model.vocabulary.words[3:] == ["a", "<0x20>", "b"]
    assert model.state("a").step(" ")[0] == 0


def test_bad_tokenizers_are_refused(write, tmp_path, monkeypatch):
    for choice, message in [
        ("word", "no tokenizer is called"),
        (write("a.model", "text"), "sentencepiece cannot read it"),
        (write("a.json", "{}"), "tokenizers cannot read it"),
        (str.lower, "must return a list"),
    ]:
        with pytest.raises(BurstyError, match=message):
            NgramModel(tokenizer=choice).fit(TRAIN)
    path = tokenizer_json(tmp_path)
    with pytest.raises(BurstyError, match="across tokenizers"):
        Mixture([NgramModel(2, tokenizer=each).fit(TRAIN) for each in (path, "verbatim")])
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(BurstyError, match=r"bursty\[tokenizers\]"):
        NgramModel(tokenizer=path)


def test_mostly_unknown_text_gets_one_warning(caplog):
    model = NgramModel(2).fit(TRAIN)
    model.score(["the kettle is tepid"])
    assert "unknown" not in caplog.text
    model.score(["THE KETTLE IS hot"]), model.perplexity("THE CUP")
    assert caplog.text.count("tokens are unknown") == caplog.text.count("75%") == 1
