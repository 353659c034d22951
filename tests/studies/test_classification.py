import numpy as np
import pytest

from bursty.documents.saving import load_classifier
from bursty.evaluation.answers import Answers, load_answers, save_answers
from bursty.studies.accuracy import Comparison, accuracy_tables
from bursty.studies.classification import Labelled, first_words, fit_fold, fit_folds
from bursty.studies.corpus_table import describe_labelled
from bursty.studies.rows import Row
from bursty.studies.top_words import top_words
from bursty.text.store import tokenize
from tests.evaluation.labelled import documents, folds_of
from tests.records.reading import read_labelled


def compared(corpus, *models):
    folds, store = folds_of(corpus)
    answers = {
        m: [fit_fold(Row(m), Labelled(folds, store), k)[1] for k in range(folds.n_folds)]
        for m in models
    }
    return accuracy_tables({"c": Comparison(folds, answers)}, ["multinomial"])


@pytest.mark.parametrize("name", ["unique.csv", "duplicated.csv"])
def test_random_words_cannot_be_classified_even_with_copies(cases, name):
    tables = compared(read_labelled(cases / "leaks" / name), "multinomial", "dcm")
    assert tables["accuracy"]["accuracy"].tolist() == pytest.approx([0.5, 0.5], abs=0.15)
    assert tables["significance"][["model", "baseline", "test"]].values.tolist() == [
        ["dcm", "multinomial", "nadeau-bengio"]
    ]


@pytest.mark.parametrize(
    ("name", "expected"), [("headers.csv", {"garage", "garden"}), ("duplicated.csv", set())]
)
def test_words_that_give_a_label_away_are_marked(cases, name, expected):
    table = top_words("c", *folds_of(read_labelled(cases / "leaks" / name)))
    assert set(table["word"][table["giveaway"]]) == expected


@pytest.mark.parametrize(
    ("layout", "leaks"),
    [
        ("{before} {label} {after}", False),
        ("{before}\n{label} {after}", False),
        ("{label} {before} {after}", True),
        ("{before} {after} {label}", True),
        ("From: {before}\nGroups: rec {label} {after}\n{after}", True),
    ],
)
def test_a_class_s_own_word_is_a_leak_only_if_it_keeps_its_place(layout, leaks):
    rows = (
        (label, layout.format(label=label, before=f"b{i} " * i, after=f"a{i} " * i))
        for label in ("coffee", "tea")
        for i in range(1, 11)
    )
    table = top_words("c", *folds_of(documents(*rows)))
    assert set(table["word"][table["giveaway"]]) == ({"coffee", "tea"} if leaks else set())


@pytest.mark.parametrize("model", ["multinomial", "ngram"])
def test_accuracy_by_length_sees_only_the_first_words(model):
    corpus = documents(*((c, f"so then\n{c} {c} w{i}") for c in "ab" for i in range(10)))
    by_length = compared(corpus, model)["accuracy_by_length"].set_index("words")["accuracy"]
    assert by_length[[1, 2, 4, 128]].tolist() == [0.5, 0.5, 1, 1]


def test_first_words_closes_the_last_sentence():
    texts, vocabulary = ["a b\nc d\ne", "", "f", "g h i j"], tokenize(["a b d f g"]).vocabulary
    cut = first_words(tokenize(texts, vocabulary=vocabulary), 3)
    expected = tokenize(["a b\nc", "", "f", "g h i"], vocabulary=vocabulary)
    for field in ("tokens", "documents", "unknown"):
        assert getattr(cut, field).tolist() == getattr(expected, field).tolist()


def test_kept_models_and_answers_agree(cases, tmp_path):
    folds, store = folds_of(read_labelled(cases / "leaks" / "unique.csv"))
    save_answers(
        tmp_path / "answers", fit_folds(Row("dcm"), Labelled(folds, store), [3, 4], tmp_path)
    )
    again = load_classifier(tmp_path / "fold-4.model").predict_log_proba(folds.fold(4).test_counts)
    assert (load_answers(tmp_path / "answers")[1].log_probabilities == again).all()


def test_tables_of_a_fixed_split_by_hand():
    tests = [("007", f"w{i}", "test") for i in range(20)]
    folds, _ = folds_of(documents(("007", "x"), ("NA", "y y y"), *tests), None)

    def right_on(numbers):
        right = np.isin(np.arange(20), numbers)
        probabilities = np.where(right[:, None], [0.85, 0.15], [0.35, 0.65])
        return [
            Answers(np.zeros(20, int), 1 - right, np.log(probabilities), np.zeros((8, 20), int))
        ]

    answers = {"dcm": right_on(range(14)), "svm": right_on(range(12, 18)), "edcm": right_on([0])}
    tables = accuracy_tables({"c": Comparison(folds, answers)}, ["svm", "absent"])
    assert tables["accuracy"]["accuracy"].tolist() == [0.7, 0.3, 0.05]
    assert tables["accuracy"]["sd"].isna().all()
    assert tables["confusion"].values[:2, 2:].tolist() == [["007", "007", 14], ["007", "NA", 6]]
    assert tables["calibration"].values[1, 2:].tolist() == pytest.approx([8, 0.85, 1, 14])
    significance = tables["significance"]
    assert significance["test"].tolist() == ["mcnemar", "mcnemar"]
    assert significance["difference"].tolist() == pytest.approx([0.4, -0.25])
    assert significance["p"].tolist() == pytest.approx([0.076813, 0.125], abs=1e-6)
    assert significance["p_holm"].tolist() == pytest.approx([0.153625, 0.153625], abs=1e-6)
    row = describe_labelled(folds)
    assert [row[k] for k in ("documents", "smallest_class", "tokens", "vocabulary")] == [
        22,
        1,
        24,
        22,
    ]
