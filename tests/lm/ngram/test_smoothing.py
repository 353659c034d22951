import math

import numpy as np
import pytest

from bursty import BurstyError, NgramModel
from bursty.lm.ngram.counting.counts import count_ngrams
from bursty.lm.ngram.smoothing import SMOOTHING_METHODS
from bursty.lm.ngram.smoothing.estimate import adjusted_counts, order_statistics
from bursty.lm.ngram.smoothing.methods import SMOOTHERS, smoother_for
from bursty.lm.ngram.smoothing.tuning import HeldOut
from bursty.runtime.workspace import Workspace
from bursty.text.store import tokenize
from tests.lm.ngram.oracle import Oracle
from tests.lm.ngram.texts import contexts_of, random_lines

TUNABLE = SMOOTHING_METHODS[1:]
TEXTS = {
    "ordinary": random_lines(0),
    "many words": random_lines(1, lines=300, words=200),
    "contexts that see every word": random_lines(2, lines=300, words=2, extra=["<unk>"]),
    "nothing occurs once": random_lines(3, lines=5) * 7,
    "one word": ["w0"],
}


def assert_equals_oracle(model, oracle, lines):
    for context in contexts_of(lines):
        ours = model.next(context, top=0)
        assert ours == pytest.approx(oracle.next(context), rel=2e-5, abs=1e-30)
        assert sum(ours.values()) == pytest.approx(1, abs=2e-6)
        assert model.smoothing == "mle" or min(ours.values()) > 0
    for line in lines:
        assert [s for _, s in model.score_tokens(line)] == pytest.approx(
            oracle.scores(line), abs=1e-5
        )


@pytest.mark.parametrize("method", SMOOTHING_METHODS)
@pytest.mark.parametrize("text", TEXTS)
def test_equals_the_textbook_in_seen_and_unseen_contexts(method, text):
    lines = TEXTS[text]
    for order, prune in (1, [0]), (2, [0]), (4, [0]), (12, [0]), (3, [0, 1, 1]), (3, [1, 2]):
        model = NgramModel(order, method, prune=prune).fit(lines)
        assert_equals_oracle(
            model, Oracle(lines, order, method, prune), lines[:2] + random_lines(9, 2)
        )


@pytest.mark.parametrize("method", TUNABLE)
def test_tuning_helps_the_held_out_text_and_keeps_to_the_formula(method):
    train, valid = TEXTS["many words"], random_lines(5, lines=100, words=200)
    tuned = NgramModel(3, method).fit(train, tune=valid)
    assert tuned.perplexity(valid) < NgramModel(3, method).fit(train).perplexity(valid)
    assert_equals_oracle(tuned, Oracle(train, 3, method, parameters=tuned.parameters), valid[:3])


@pytest.mark.parametrize("method", TUNABLE)
def test_tuning_on_the_training_text_itself_leaves_every_word_possible(method):
    model = NgramModel(4, method).fit(TEXTS["ordinary"], tune=TEXTS["ordinary"])
    assert all(min(model.next(c, 0).values()) > 0 for c in contexts_of(TEXTS["ordinary"][:5]))


@pytest.mark.parametrize("method", SMOOTHING_METHODS)
@pytest.mark.parametrize(("words", "extra"), [(40, []), (40, ["<unk>"]), (4, ["<unk>"])])
def test_the_tuning_objective_is_the_built_models_cross_entropy(method, words, extra):
    """With four words, some contexts have seen every one, and so interpolate."""
    train = tokenize(random_lines(6, lines=200, words=words, extra=extra))
    valid = tokenize(random_lines(7, words=words + 5), vocabulary=train.vocabulary)
    if method == "mle":  # Any other text has an infinite cross-entropy.
        valid = train
    ngrams, smoother = count_ngrams(train.tokens, len(train.vocabulary), 4), smoother_for(method)
    counts = adjusted_counts(ngrams, smoother, Workspace())
    orders = order_statistics(counts, len(train.vocabulary) - 1, smoother.backs_off, Workspace())
    held_out = HeldOut(valid.tokens, ngrams, counts, orders, Workspace())
    expected = math.log(NgramModel(4, method).fit(train).perplexity(valid))
    assert held_out.cross_entropy([*map(smoother.default, orders)]) == pytest.approx(expected, 1e-6)
    if smoother.tune:
        tuned = math.log(NgramModel(4, method).fit(train, valid).perplexity(valid))
        assert held_out.cross_entropy(smoother.tune(held_out)) == pytest.approx(tuned, 1e-6)


def test_fractions_worked_by_hand():
    text = "a b\na b\na c"
    # V = 5: a, b, c, </s> and <unk>. The context `a` has C = 3 and T = 2.
    assert NgramModel(2, "additive", pseudocount=0.5).fit(text).next("a")["b"] == pytest.approx(
        5 / 11
    )
    unigram = (2 + 4 / 5) / (9 + 4)
    assert NgramModel(2, "witten-bell").fit(text).next("a")["b"] == pytest.approx(
        (2 + 2 * unigram) / 5
    )
    # Five distinct bigrams, of which one ends in b.
    continuation = (1 - 0.75 + 0.75 * 4 / 5) / 5
    kneser_ney = NgramModel(2, "kneser-ney", discount=0.75).fit(text)
    assert kneser_ney.next("a")["b"] == pytest.approx((2 - 0.75 + 0.75 * 2 * continuation) / 3)


def test_shared_counts_serve_lower_orders():
    store = tokenize(TEXTS["ordinary"])
    counts = count_ngrams(store.tokens, len(store.vocabulary), 6)
    for order in 1, 3:
        shared, own = NgramModel(order).fit(store, counts=counts), NgramModel(order).fit(store)
        np.testing.assert_array_equal(
            shared.backoff.all_probabilities, own.backoff.all_probabilities
        )


@pytest.mark.parametrize(
    ("options", "tune", "message"),
    [
        ({"order": 0}, None, "from 1 to 32"),
        ({"order": 33}, None, "from 1 to 32"),
        ({"smoothing": "kn"}, None, "choose from"),
        ({"smoothing": "mle"}, "a", "no parameter to tune"),
        ({"smoothing": "additive", "pseudocount": 0}, None, "above 0"),
        ({"smoothing": "absolute", "discount": 1}, None, "between 0 and 1"),
        ({"smoothing": "absolute", "discount": 0.5}, "a", "not both"),
        ({"discount": 0.5}, None, "has no discount"),
        ({"prune": [0, 2, 1]}, None, "never decrease"),
        ({"order": 2, "prune": [0, 1, 1]}, None, "at most 2"),
        ({"vocabulary": ["a"], "min_count": 2}, None, "not both"),
        ({}, " ", "holds no words"),
    ],
)
def test_options_are_honoured_or_refused(options, tune, message):
    with pytest.raises(BurstyError, match=message):
        NgramModel(**options).fit("a b", tune)


def test_the_command_line_lists_every_smoother():
    assert tuple(SMOOTHERS) == SMOOTHING_METHODS
