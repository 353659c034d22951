"""What makes the adaptive model's perplexities honest, and its life as a language model."""

import json
import pickle
from bisect import bisect
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from math import ceil
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import chisquare

from bursty import AdaptiveModel, BurstyError, NgramModel
from bursty.lm.adaptive.urns import HORIZON
from bursty.text.store import tokenize
from bursty.text.vocabulary import BOS, FIRST_WORD, UNK, Vocabulary


def assert_scores_come_from_distributions(model, document, positions=None):
    store = model.tokenize([document])
    scores = model.log10_probabilities(store)
    for position in positions or np.flatnonzero(store.tokens != BOS):
        probabilities = model.distribution(store.tokens[:position])
        assert probabilities.sum() == pytest.approx(1, abs=1e-12)
        assert probabilities[BOS] == 0
        assert np.delete(probabilities, BOS).min() > 0
        assert np.log10(probabilities[store.tokens[position]]) == pytest.approx(
            scores[position], abs=1e-5
        )


def test_each_score_is_from_a_distribution_that_sums_to_one_and_sees_only_the_past(model, unseen):
    assert_scores_come_from_distributions(model, unseen[0][:200] + "\nnew n3 the the <unk>")


def test_so_is_each_score_of_a_document_longer_than_the_urns_remember(model, unseen):
    document = "\n".join(unseen * 11)
    assert_scores_come_from_distributions(model, document, [1025, 7 * (HORIZON // 7) + 702])


def test_the_scores_of_all_next_words_sum_to_one(model, unseen):
    opening = unseen[0] + "\nthe n1 v2 a"
    words = ["", *(word for word in model.vocabulary.words if word not in ("<s>", "</s>"))]
    store = model.tokenize([f"{opening} {word}" for word in words])
    at = store.documents[:-1] + store.documents[1] - 1
    assert (10.0 ** model.log10_probabilities(store)[at]).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("cut", [1, 2, 9, 38, 511, 512, 1030])
def test_changing_later_tokens_changes_no_earlier_score(model, unseen, cut):
    store = model.tokenize(["\n".join(unseen[:8])])
    changed = store.tokens.copy()
    later = cut + np.flatnonzero(changed[cut:] >= FIRST_WORD)
    changed[later] = np.random.default_rng(cut).integers(FIRST_WORD, 100, len(later))
    before = model.log10_probabilities(store)
    after = model.log10_probabilities(replace(store, tokens=changed))
    np.testing.assert_array_equal(after[:cut], before[:cut])
    assert (after[cut:] != before[cut:]).any()


def test_a_document_scores_the_same_whatever_is_scored_with_it(model, unseen):
    documents = [*unseen, "", "n1", unseen[0], "a a a"]
    alone = [model.score(document) for document in documents]
    np.testing.assert_array_equal(model.score(documents), alone)
    np.testing.assert_array_equal(model.score(documents[::-1]), alone[::-1])


def intervals(state):
    """The next words' shares of 2 ** 40 or so, from `next` alone."""
    words, probabilities = zip(*state.next(top=0).items(), strict=True)
    return words, [0, *accumulate(int(p * 2**40) + 1 for p in probabilities)]


def test_an_arithmetic_coder_round_trips_a_text_in_the_bits_that_the_model_claims(model, unseen):
    text = "\n".join(unseen[0].split("\n")[:12])
    words = (text + "\n").replace("\n", " </s> ").split()
    low, width, state = Fraction(0), Fraction(1), model.state()
    for word in words:
        choices, edges = intervals(state)
        k, width = choices.index(word), width / edges[-1]
        low, width = low + width * edges[k], width * (edges[k + 1] - edges[k])
        _, state = state.step(word)
    bits = int(1 / width).bit_length()
    code = ceil(low * 2**bits)
    assert 0 <= bits + model.score(text) * np.log2(10) < 1.01

    point, state, decoded = Fraction(code, 2**bits), model.state(), []
    for _ in words:
        choices, edges = intervals(state)
        k = bisect(edges, point * edges[-1]) - 1
        point = (point * edges[-1] - edges[k]) / (edges[k + 1] - edges[k])
        decoded.append(choices[k])
        _, state = state.step(choices[k])
    assert decoded == words


def test_a_word_once_used_is_likelier_later(model):
    def chance(word, earlier):
        return model.next(f"the {earlier} v1 a n9\nthe n2 v3 a", top=0)[word]

    assert chance("n5", "n5") > 5 * chance("n5", "n6")


def test_it_beats_its_base_on_bursty_text(model, train, unseen):
    assert model.perplexity(unseen) < 0.7 * NgramModel().fit(train).perplexity(unseen)


def test_it_costs_little_on_text_with_nothing_to_learn():
    words = np.random.default_rng(0).integers(50, size=(2, 2000, 10))
    train, test = ("\n".join(" ".join(map(str, line)) for line in part) for part in words)
    ratio = AdaptiveModel(1).fit(train).perplexity(test) / NgramModel(1).fit(train).perplexity(test)
    # Only learning where sentences end could gain anything: at most 11 x H(1/11) nats a line.
    assert np.exp(-np.log(11) + 10 / 11 * np.log(10)) < ratio < 1.02


def test_tuning_learns_from_the_given_text(train, unseen):
    backwards = [" ".join(document.split(" ")[::-1]) for document in unseen]
    plain, tuned = (AdaptiveModel().fit(train, tune) for tune in (None, backwards[:10]))
    assert tuned.perplexity(backwards[10:]) < 0.8 * plain.perplexity(backwards[10:])


def test_an_unknown_word_keeps_the_probability_of_the_base_if_training_has_none(train):
    context = np.array([BOS, 3, 4], np.int32)
    adaptive, base = (
        kind().fit(train).distribution(context) for kind in (AdaptiveModel, NgramModel)
    )
    assert adaptive[UNK] == pytest.approx(base[UNK], rel=1e-4)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a", {}),
        ("<unk>", {}),
        ("a a a\n" * 50, {"order": 3}),
        ("a b\nb c\nc a", {"order": 1}),
        ("a b c d " * 700, {"order": 2, "smoothing": "additive"}),
        ("a b c\nb c a\na c\nc b a b\n" * 3, {"smoothing": "katz"}),
        ("abra cadabra\nкот и кит\na b\nbar", {"order": 12, "tokenizer": "characters"}),
    ],
    ids=["one word", "no word", "no variety", "unigram", "one line", "katz", "characters"],
)
def test_any_training_text_gives_a_proper_model(text, options):
    assert_scores_come_from_distributions(AdaptiveModel(**options).fit(text), "a b a\nz a a")


def test_a_listed_word_that_training_lacks_is_possible_and_bursty(train):
    words = Vocabulary([*tokenize(train).vocabulary.words[FIRST_WORD:], "teapot"])
    model = AdaptiveModel().fit(tokenize(train, vocabulary=words))
    first, second = (p for w, p in model.score_tokens("the teapot\nthe teapot") if w == "teapot")
    assert -np.inf < first < second - 1


def test_saving_and_pickling_change_no_score(model, unseen, tmp_path):
    model.save(tmp_path / "model.lm")
    for copy in AdaptiveModel.load(tmp_path / "model.lm"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(copy.score(unseen), model.score(unseen))
        assert copy.next("the n1") == model.next("the n1")
        assert copy.info() == model.info()


def test_threads_change_nothing(train, unseen, monkeypatch):
    scores = []
    for threads in "1", "2":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        scores.append(AdaptiveModel().fit(train[:30]).score(unseen))
    np.testing.assert_array_equal(*scores)


def test_samples_are_seeded_grammatical_and_bursty(model):
    sentences = model.sample(30, seed=1)
    assert sentences == model.sample(30, seed=1) != model.sample(30, seed=2)
    assert np.mean([[w[0] for w in line.split()] == list("tnvan") for line in sentences]) > 0.8
    nouns = [word for line in sentences for word in line.split() if word[0] == "n"]
    assert len(set(nouns)) < 0.6 * len(nouns)


def test_draws_follow_the_distribution_and_leave_the_urns_alone(model, unseen, monkeypatch):
    monkeypatch.setattr("bursty.lm.adaptive.search._LEVELS_AT_ONCE", 3)
    state, generator = model.state(unseen[0][:100] + "\nthe"), np.random.default_rng(0)
    probabilities = state.distribution()
    draws = [state.draw(generator) for _ in range(500)]
    np.testing.assert_array_equal(state.distribution(), probabilities)
    groups = np.where(probabilities > 0.02, np.arange(len(probabilities)), BOS)
    expected = 500 * np.bincount(groups, probabilities)
    observed = np.bincount(groups[draws], minlength=len(expected))
    assert chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 0.001


def test_refusals_say_why(model, tmp_path, monkeypatch):
    with pytest.raises(BurstyError, match="no ARPA form, since"):
        model.save(tmp_path / "model.arpa")
    with pytest.raises(BurstyError, match="which mle does not"):
        AdaptiveModel(smoothing="mle")
    with pytest.raises(BurstyError, match="training text holds no words"):
        AdaptiveModel().fit("\n")
    with pytest.raises(BurstyError, match="tune on holds no words"):
        AdaptiveModel().fit("a b", tune="")
    with pytest.raises(BurstyError, match="not fitted"):
        AdaptiveModel().next("a")
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=100))
    with pytest.raises(BurstyError, match="or a plain n-gram model"):
        AdaptiveModel().fit("a b")


def test_the_base_reports_a_fallback_once(cases, caplog):
    with caplog.at_level("INFO", "bursty"):
        AdaptiveModel(3).fit(cases / "tiny" / "train.txt")
    assert caplog.text.count("fell back") == 1


def test_the_command_line_gives_the_python_model(bursty, train, unseen, tmp_path):
    text, test, saved = tmp_path / "train.txt", tmp_path / "test.txt", tmp_path / "model.lm"
    text.write_text("\n".join(train[:30]))
    test.write_text(unseen[0])
    assert bursty("lm", "train", text, "-o", saved, "--adaptive").status == 0
    model = AdaptiveModel().fit(text)
    measured = json.loads(bursty("lm", "perplexity", saved, test, "--json").out)
    assert measured["perplexity"] == pytest.approx(model.perplexity(test))
    likeliest = json.loads(bursty("lm", "next", saved, "the n1", "--json").out)
    assert likeliest == pytest.approx(model.next("the n1"), rel=1e-5)
    refused = bursty("lm", "convert", saved, "-o", tmp_path / "model.arpa")
    assert refused.status != 0
    assert "no ARPA form" in refused.err


@pytest.mark.parametrize("prepare", [str, tokenize])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_count": 2}, ["a", "b"]),
        ({"vocabulary_size": 1}, ["a"]),
        ({"vocabulary": ["c", "z"]}, ["c", "z"]),
    ],
)
def test_words_are_chosen_as_for_an_ngram_model(prepare, options, words):
    for kind in AdaptiveModel, NgramModel:
        model = kind(2, **options).fit(prepare("a a a b\nb c"))
        assert model.vocabulary.words[FIRST_WORD:] == words
