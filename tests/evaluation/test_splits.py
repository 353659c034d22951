import numpy as np
import pytest

from bursty.evaluation.folds import Folds
from bursty.evaluation.splits import KFold, RandomSplits
from bursty.runtime.errors import BurstyError
from bursty.studies.split_sizes import split_sizes
from tests.evaluation.labelled import documents, folds_of

UNEVEN = [
    (label, f"{label} w{i}") for label, n in [("a", 50), ("b", 20), ("c", 2)] for i in range(n)
]


def test_splits_are_stratified_and_follow_the_seed():
    folds, _ = folds_of(documents(*UNEVEN))
    for tested in folds.tested:
        assert np.bincount(folds.labels[tested]).tolist() == [10, 4, 1]
    assert len(np.unique(folds.tested, axis=0)) == 10
    fewer, _ = folds_of(documents(*UNEVEN), RandomSplits(3, 0.2, 0))
    other, _ = folds_of(documents(*UNEVEN), RandomSplits(3, 0.2, 1))
    assert (fewer.tested == folds.tested[:3]).all()
    assert (other.tested != fewer.tested).any()


def test_copies_stay_on_one_side_whatever_their_label_or_word_order(caplog):
    folds, _ = folds_of(documents(*UNEVEN, ("a", "W0, a!"), ("b", "a w1"), ("a", "c w0")))
    for original, copy in [(0, 72), (1, 73), (70, 74)]:
        assert (folds.tested[:, original] == folds.tested[:, copy]).all()
    for tested in folds.tested:
        assert set(folds.labels[tested]) == set(folds.labels[~tested]) == {0, 1, 2}
    assert "3 documents have the same words" in caplog.text


def test_a_fixed_split_is_kept_and_its_words_come_from_training_alone(tmp_path):
    corpus = documents(
        ("a", "the pear pear x x plum"),
        ("NA", "saw saw"),
        ("a", "the pear pear x x plum", "test"),
        ("NA", "drill drill the", "test"),
    )
    folds, _ = folds_of(corpus, None, min_count=2, min_length=2, stop_words="english")
    folds.save(tmp_path / "folds")
    folds = Folds.load(tmp_path / "folds")
    fold = folds.fold(0)
    assert (folds.scheme, folds.classes, fold.test.tolist()) == (
        "its own split",
        ["NA", "a"],
        [2, 3],
    )
    assert fold.words == ["pear", "saw"]
    assert fold.test_counts.toarray().tolist() == [[2, 0], [0, 0]]
    assert folds.whole()[1] == ["pear", "plum", "saw", "drill"]


@pytest.mark.parametrize("random", [RandomSplits(3, 0.2, 0), KFold(5, 0)])
@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ([("d", "alone")], "'d'"),
        ([("d", "twin"), ("d", "Twin")], "'d'"),
        ([("0", "x"), ("e", "y")], "'0', 'e'"),
    ],
)
def test_a_class_too_small_to_be_split_is_named_and_only_trained_on(rows, named, random, caplog):
    folds, _ = folds_of(documents(*UNEVEN, *rows), random)
    assert f"left out of testing: {named}\n" in caplog.text
    assert folds.trained[:, 72:].all() and not folds.tested[:, 72:].any()
    assert (folds.tested[:, :72] == folds_of(documents(*UNEVEN), random)[0].tested).all()


def test_other_corpora_that_cannot_be_compared():
    with pytest.raises(BurstyError, match="two classes or more"):
        folds_of(documents(("a", "x"), ("a", "y")))
    with pytest.raises(BurstyError, match=r"data\.csv:4: no training document has the label 'c'"):
        folds_of(documents(("a", "x"), ("b", "y"), ("c", "z", "test")), None)
    with pytest.raises(BurstyError, match="no test documents"):
        folds_of(documents(*UNEVEN), None)
    with pytest.raises(BurstyError, match="no word is left"):
        folds_of(documents(*UNEVEN), min_length=9)


def test_k_folds_test_each_document_once_and_are_stratified():
    folds, _ = folds_of(documents(*UNEVEN, ("a", "w0 a")), KFold(5, 0))
    assert (folds.tested.sum(axis=0) == 1).all() and (folds.trained == ~folds.tested).all()
    assert (folds.tested[:, 0] == folds.tested[:, 72]).all()
    for tested in folds.tested[:, :72]:
        assert np.bincount(folds.labels[:72][tested])[:2].tolist() == [10, 4]
    assert (
        folds_of(documents(*UNEVEN, ("a", "w0 a")), KFold(5, 1))[0].tested != folds.tested
    ).any()
    with pytest.raises(BurstyError, match=r"too few .* for 80 stratified folds"):
        folds_of(documents(*UNEVEN), KFold(80, 0))


@pytest.mark.parametrize("random", [RandomSplits(6, 0.25, 0), KFold(4, 0)])
def test_groups_stay_on_one_side_though_a_copy_joins_them_all(random, caplog):
    rows = [(c, f"{c} u{user} w{i}", user) for user in range(12) for c in "ab" for i in range(3)]
    rows += [("a", "thanks", user) for user in range(12)] + [("c", "x", 0), ("c", "y", 0)]
    users = np.array([user for _, _, user in rows])
    folds, _ = folds_of(documents(*(row[:2] for row in rows)), random, list(map(str, users)))
    for trained, tested in zip(folds.trained, folds.tested, strict=True):
        assert len(set(users[tested])) == 3 and set(users[tested]).isdisjoint(users[trained])
        assert not trained[72:84].any() and (trained | tested)[:72].all()
    assert len(np.unique(folds.tested, axis=0)) > 3
    assert not folds.tested[:, -2:].any() and "left out of testing: 'c'" in caplog.text
    assert "12 documents have a copy in another group" in caplog.text
    with pytest.raises(BurstyError, match="too few different documents or groups"):
        folds_of(documents(*UNEVEN), random, [label for label, _ in UNEVEN])


def test_a_given_test_set_s_overlap_is_counted(caplog):
    tests = [("a", "w0 a", "test"), ("a", "new", "test"), ("b", "newer", "test")]
    folds, _ = folds_of(documents(*UNEVEN, *tests), None, [*"x" * 72, *"xxy"])
    assert "1 of the 3 test documents have the same words as a training document" in caplog.text
    assert "2 of the 3 test documents share a group with a training document" in caplog.text
    assert split_sizes("c", folds).values.tolist() == [["c", 0, 72, 3, 0, 1, "c"]]


def test_smaller_training_sets_are_nested_stratified_and_have_only_their_own_words():
    folds, _ = folds_of(documents(*UNEVEN), min_count=2)
    small, half, whole = (folds.fold(1, size, seed=0) for size in (0.1, 0.5, 1))
    assert set(small.train) < set(half.train) < set(whole.train)
    assert np.bincount(small.train_labels).tolist() == [4, 2, 1]
    assert folds.training_size(1, 0.1) == 7 and (small.test == whole.test).all()
    assert small.train_counts.sum(axis=0).min() >= 2 and len(small.words) < len(whole.words)
