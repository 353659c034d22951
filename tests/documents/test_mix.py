"""The default classifier."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV

from bursty import BurstyError, DCMClassifier, MixedDCMClassifier, TextClassifier
from bursty.documents.classifiers.decisions import tuned_threshold
from bursty.documents.classifiers.mix import table
from bursty.documents.classifiers.mix.rows import lay_out, score_documents
from bursty.documents.classifiers.mix.stacking import stack
from bursty.documents.classifiers.mix.tally import generative_weights, tally
from bursty.documents.classifiers.targets import Targets
from bursty.evaluation.metrics import calibration_error
from bursty.text.alphabets import raw_alphabet
from bursty.text.feature_counts import count_features
from bursty.text.features import WORDS, encoded, text_starts
from tests.documents.samples import multi_label_texts, texts_and_labels, topical_texts

ODD = [
    "Don't  STOP!\n😀👍🏽 x",
    "東京へ行きます。カタカナ",
    "́a\0\ud800",
    "a" * 3000 + " a" * 400,
    " ",
]


def among_filler(*cues):
    """Each cue in the middle of the same texts, labelled by its number."""
    filler = topical_texts((30,), 0)[0]
    pairs = [(f"{text} {cue} {text}", i) for text in filler for i, cue in enumerate(cues)]
    return [text for text, _ in pairs], [label for _, label in pairs]


@pytest.mark.parametrize(
    "cues",
    [
        ("dog bites man", "man bites dog"),
        ("fine!", "fine?"),
        ("US", "us"),
        ("ฉันชอบมาก", "ฉันเกลียดมาก"),
    ],
    ids=["order", "punctuation", "case", "no spaces"],
)
def test_learns_what_lower_case_words_do_not_show(cues):
    new = [f"กก{cue}" if "ฉ" in cue else f"well {cue} then" for cue in cues]
    assert TextClassifier().fit(*among_filler(*cues)).predict(new).tolist() == [0, 1]


@pytest.mark.parametrize("n_classes", [2, 3, 40])
def test_is_accurate_and_calibrated_and_knows_it(n_classes):
    sizes = (1200 // n_classes,) * n_classes
    model = TextClassifier().fit(*topical_texts(sizes, 0.25))
    texts, labels = topical_texts(sizes, 0.25, seed=1)
    assert model.score(texts, labels) > 0.7
    assert model.held_out_.value == pytest.approx(model.score(texts, labels), abs=0.05)
    assert calibration_error(labels, model.predict_log_proba(texts)) < 0.05


@pytest.mark.parametrize("n_classes", [2, 3, 40])
def test_the_table_scores_as_the_formula_does(n_classes):
    texts, labels = topical_texts((6,) * n_classes, 0.4)
    content = encoded(texts)
    counts = count_features(content, text_starts(content, len(texts)), raw_alphabet(), WORDS)
    targets = Targets.of_classes(labels, np.ones(len(labels)))
    seen = tally(counts, targets, np.ones(len(counts.keys), bool))
    rows, weights = lay_out(seen, targets.n_outputs, generative_weights(seen))

    x = sparse.csr_array((counts.counts, counts.features, counts.edges)).toarray()
    by_class = (x > 0).T @ np.eye(n_classes)[labels]
    lifts = by_class / by_class.sum(axis=1, keepdims=True) / (by_class.sum(axis=0) / by_class.sum())
    worth = sum((x > earlier) * 3 / (3 + earlier) for earlier in range(10))
    expected = worth @ np.log1p(lifts / 3) / np.sqrt(10)
    expected = np.diff(expected) if n_classes == 2 else expected

    width = targets.n_outputs
    trained = score_documents(counts, np.arange(len(texts)), rows, weights)[:, :width]
    assert trained == pytest.approx(expected, abs=1e-4)
    family = table.compact(counts.keys, seen.totals, rows, weights)
    built, scores = (
        table.build([family, *[None] * 5], np.zeros((2, width)), 1e9),
        np.empty(expected.shape),
    )
    table.score_texts(content, raw_alphabet(), tuple(built), scores)
    assert scores == pytest.approx(expected, abs=1e-3)


def test_stacking_recovers_the_true_factors():
    generator = np.random.default_rng(0)
    scores = generator.normal(size=(3, 5000, 4))
    labels = (2 * scores[0] + 0.5 * scores[1] + generator.gumbel(size=(5000, 4))).argmax(axis=1)
    factors, _ = stack(scores, np.zeros((1, 4)), np.eye(4, dtype=bool)[labels], np.ones(5000), True)
    assert factors == pytest.approx([2, 0.5, 0], abs=0.08)


def test_explanations_add_up_in_readable_words_and_phrases():
    model = TextClassifier().fit(*among_filler("not good", "good not"))
    empty = model.explain("not good", 0).bias
    why = model.explain("It is NOT  good, not good", 0)
    assert {each.word: each.occurrences for each in why.words}["not good"] == 2
    assert all(each.word in "it is not good, not good" for each in why.words)
    # The bias is what the words leave of the log odds, so it must not depend on the text.
    assert why.bias == pytest.approx(empty, abs=1e-3)
    model = TextClassifier().fit(*among_filler(ODD[0] + ODD[2], ODD[1] + " a a"))
    biases = [model.explain(text, 0).bias for text in ODD[:4]]
    assert biases == pytest.approx([biases[0]] * 4, abs=1e-3)


def test_results_depend_on_neither_threads_nor_batches_nor_pickling(monkeypatch):
    texts, labels = topical_texts((30, 20, 10), 0.3)
    results = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        model = TextClassifier().fit(texts, labels)
        results.append(model.class_scores((texts + ODD) * 40)[-65:])
    results.append(np.vstack([model.class_scores([text]) for text in texts + ODD]))
    results.append(pickle.loads(pickle.dumps(model)).class_scores(texts + ODD))
    assert all((each == results[0]).all() for each in results)


def test_a_text_with_no_known_feature_gets_the_priors():
    model = TextClassifier().fit(*topical_texts((30, 20, 10), 0.3))
    assert model.predict_proba(["", "жук"]) == pytest.approx(np.array([[1 / 2, 1 / 3, 1 / 6]] * 2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["a", "b"], [0, 1]),
        (["a"] * 4, [0, 1, 0, 1]),
        (["a", "", "", "b c"], [0, 1, 1, 2]),
        (ODD, [0, 0, 1, 1, 0]),
    ],
)
def test_degenerate_training_data_give_probabilities(texts, labels):
    probabilities = TextClassifier().fit(texts, labels).predict_proba([*texts, *ODD])
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_the_table_keeps_within_its_budget_and_its_best_features():
    texts, labels = topical_texts((100,) * 4, 0.5)
    whole, small = (
        MixedDCMClassifier(max_megabytes=size).fit(texts, labels) for size in (50, 0.01)
    )
    assert small.buckets_.nbytes + small.pool_.nbytes < 10_100 < whole.buckets_.nbytes / 4
    assert small.score(*topical_texts((100,) * 4, 0.5, seed=1)) > 0.95


def test_sample_weights_settle_a_conflict():
    texts, labels = ["red pear", "red plum"] * 6 + ["a saw", "a nail"], [0, 0, 1, 1] * 3 + [2, 2]
    for name in "dcm-mix", "multinomial":
        for favoured in 0, 1:
            weights = np.where(np.array(labels) == 1 - favoured, 0.1, 1)
            model = TextClassifier(name).fit(texts, labels, sample_weight=weights)
            assert model.predict(["red pear"])[0] == favoured
    with pytest.raises(BurstyError, match="dcm takes no sample weights"):
        TextClassifier("dcm").fit(texts, labels, sample_weight=weights)
    with pytest.raises(BurstyError, match="from 0 up"):
        TextClassifier().fit(texts, labels, sample_weight=-weights)


def test_class_weights_multiply_the_odds():
    texts, labels = topical_texts((60, 20), 0.3)
    plain, balanced = (
        TextClassifier(class_weight=each).fit(texts, labels) for each in (None, "balanced")
    )
    gain = np.diff(balanced.predict_log_proba(texts)) - np.diff(plain.predict_log_proba(texts))
    assert gain == pytest.approx(np.log(3))


def test_the_options_that_choose_words_apply():
    texts, labels = ["the Pear, ok", "the plum,"] * 2 + ["rare"], [0, 1, 0, 1, 0]

    def words(**settings):
        model = TextClassifier(features="words", **settings).fit(texts, labels)
        return {each.word for each in model.explain("the Pear, ok rare").words} - {"the", ","}

    assert words() == {"pear", "ok", "rare"}
    assert words(tokenizer="whitespace") == {"Pear,", "ok", "rare"}
    assert words(min_count=2) == {"pear", "ok"}
    assert words(min_length=3, stop_words=["PEAR"]) == {"rare"}


def test_several_labels_come_back_in_the_form_they_were_given(tmp_path):
    (texts, labels), (tested, truth) = multi_label_texts(0), multi_label_texts(1)
    model = TextClassifier().fit(texts, labels)
    assert model.score(tested, truth) > 0.85 and model.held_out_.measure == "micro-F1"
    model.save(tmp_path / "model")
    assert TextClassifier.load(tmp_path / "model").predict(tested) == model.predict(tested)

    def matrix(lists):
        return np.array([[label in own for label in "wxyz"] for own in lists], int)

    for form in np.array, sparse.csr_array, np.ndarray.tolist:
        again = TextClassifier().fit(texts, form(matrix(labels)))
        assert (again.predict(tested) == matrix(model.predict(tested))).all()
    model.threshold = 0.9
    assert (matrix(model.predict(tested)) == (model.predict_proba(tested) >= 0.9)).all()
    with pytest.raises(BurstyError, match="svm gives a document one class"):
        TextClassifier("svm").fit(texts, labels)
    with pytest.raises(BurstyError, match="give every document a list"):
        TextClassifier().fit(texts, ["w", *labels[1:]])


def test_the_threshold_follows_the_held_out_labels():
    scores = np.random.default_rng(0).normal(0, 2, (2000, 3))
    found = tuned_threshold(scores, scores > np.log(0.2 / 0.8), np.ones(2000), False)
    assert found == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("model", "name", "values"),
    [("dcm-mix", "parameters__epochs", [2, 3]), (DCMClassifier(), "model__smoothing", [0.1, 1])],
)
def test_a_grid_search_reaches_nested_parameters(model, name, values):
    search = GridSearchCV(TextClassifier(model), {name: values}, cv=2, error_score="raise")
    best = search.fit(*texts_and_labels()).best_estimator_
    assert getattr(best.estimator_, name.partition("__")[2]) == search.best_params_[name]


def test_every_parameter_refuses_a_bad_value():
    for name in "features", "epochs", "max_megabytes", "random_state", "min_count", "min_length":
        for bad in -1, np.nan, "x":
            with pytest.raises(BurstyError, match=name):
                MixedDCMClassifier(**{name: bad}).fit(*texts_and_labels())
