"""Entropy pruning and mixing."""

import math

import numpy as np
import pytest

from bursty import BurstyError, Mixture, NgramModel
from bursty.lm.ngram.pruning import removal_costs
from bursty.lm.ngram.smoothing import SMOOTHING_METHODS
from tests.lm.ngram.oracle import Oracle
from tests.lm.ngram.texts import contexts_of, random_lines

TRAIN, OTHER, TEST = (
    random_lines(0),
    random_lines(1, extra=["x", "y"], words=10),
    random_lines(2, 4),
)


def listed(model):
    words = model.vocabulary.words
    rows = [row for level in range(model.order) for row in model.backoff.trie.rows(level).tolist()]
    return {tuple(words[word] for word in row) for row in rows}


def backed_off(exact, ngrams, context):
    """`exact` on the listed n-grams; the other words share the rest as one order down."""
    if not context:
        return exact(())
    own = {word: p for word, p in exact(context).items() if (*context, word) in ngrams}
    lower = backed_off(exact, ngrams, context[1:])
    room = sum(p for word, p in lower.items() if word not in own)
    weight = (1 - sum(own.values())) / room if room else 0
    return {word: own.get(word, weight * p) for word, p in lower.items()}


def assert_backs_off_from(exact, model):
    ngrams, known = listed(model), set(model.vocabulary.words)
    for text in contexts_of(TRAIN[:3] + OTHER[:3] + TEST):
        history = ("<s>", *(word if word in known else "<unk>" for word in text.split()))
        ours = model.next(text, 0)
        assert ours == pytest.approx(backed_off(exact, ngrams, history[-2:]), rel=1e-3, abs=1e-6)
        assert sum(ours.values()) == pytest.approx(1, abs=1e-5)
        assert "mle" in model.smoothing or min(ours.values()) > 0


@pytest.mark.parametrize("method", SMOOTHING_METHODS)
def test_a_pruned_model_keeps_its_listed_probabilities_and_sums_to_one(method):
    model = NgramModel(3, method).fit(TRAIN)
    for size in 18, 60, 200:
        pruned = model.pruned(size=size)
        ngrams = listed(pruned)
        assert len(ngrams) == size
        assert all(ngram[1:] in ngrams for ngram in ngrams if len(ngram) > 1)
        assert_backs_off_from(Oracle(TRAIN, 3, method).distribution, pruned)


def test_the_cost_of_an_ngram_is_the_relative_entropy_of_removing_it():
    model, oracle = NgramModel(3, "absolute").fit(TRAIN), Oracle(TRAIN, 3, "absolute")
    costs, ngrams, words = removal_costs(model.backoff)[2], listed(model), model.vocabulary.words
    for node, row in list(enumerate(model.backoff.trie.rows(2).tolist()))[::7]:
        first, second, third = (words[word] for word in row)
        before = oracle.distribution((first, second))
        after = backed_off(oracle.distribution, ngrams - {(first, second, third)}, (first, second))
        chance = oracle.distribution(())[first.replace("<s>", "</s>")]
        chance *= oracle.distribution((first,))[second]
        divergence = chance * sum(p * math.log(p / after[word]) for word, p in before.items())
        assert costs[node] == pytest.approx(math.expm1(divergence), rel=1e-3, abs=1e-8)


def test_higher_thresholds_prune_more():
    model = NgramModel(3).fit(TRAIN)
    sizes = [len(listed(model.pruned(threshold))) for threshold in (0, 1e-4, 1e-3, 10)]
    assert len(listed(model)) == sizes[0] > sizes[1] > sizes[2] > sizes[3] == len(model.vocabulary)
    with pytest.raises(BurstyError, match="18 unigrams"):
        model.pruned(size=5)


@pytest.mark.parametrize("method", SMOOTHING_METHODS)
def test_a_merged_mixture_is_exact_where_listed_and_sums_to_one(method):
    recipes = (TRAIN, 3, method), (OTHER, 2, "witten-bell")
    models = [NgramModel(order, name).fit(text) for text, order, name in recipes]
    merged = Mixture(models, [3, 1]).merged()

    def exact(context):
        mixed = dict.fromkeys(set(merged.vocabulary.words) - {"<s>"}, 0.0)
        for oracle, weight in zip(oracles, (0.75, 0.25), strict=True):
            own = tuple(w if w in ["<s>", *oracle.words] else "<unk>" for w in context)
            for word, p in oracle.distribution(own[1 - oracle.order :]).items():
                mixed[word] += weight * p
        return mixed

    oracles = [Oracle(*recipe) for recipe in recipes]
    assert listed(merged) == listed(models[0]) | listed(models[1])
    merged.smoothing = method
    assert_backs_off_from(exact, merged)


def test_tuned_weights_beat_their_neighbours():
    models, valid = [NgramModel(2).fit(text) for text in (TRAIN, OTHER)], TEST + OTHER[:3]
    tuned = Mixture(models).tune(valid)
    for step in np.array([0.01, -0.01]), np.array([-0.01, 0.01]):
        assert tuned.perplexity(valid) < Mixture(models, tuned.weights + step).perplexity(valid)


def test_models_of_different_tokenizers_do_not_mix():
    with pytest.raises(BurstyError, match="tokenizers"):
        Mixture([NgramModel(2, tokenizer=name).fit(TRAIN) for name in ("words", "characters")])
