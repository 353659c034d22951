"""Several labels, rare classes, and what `train` and `evaluate` say about them."""

import csv
import json

import pytest

from tests.documents.samples import topical_texts


@pytest.fixture
def train(bursty, tmp_path):
    def run(data, *options):
        result = bursty("classify", "train", data, "-o", tmp_path / "model", *options)
        assert result.status == 0, result.err
        return result.err

    return run


@pytest.fixture
def use(bursty, tmp_path):
    def run(command, data, *options):
        result = bursty("classify", command, tmp_path / "model", data, *options)
        assert result.status == 0, result.err
        lines = result.out.splitlines()
        return list(map(json.loads, lines)) if "--json" in options else lines

    return run


def table(texts, labels):
    return "text,label\n" + "".join(
        f"{t},{label}\n" for t, label in zip(texts, labels, strict=True)
    )


def test_emoji_tell_classes_apart(train, use, cases):
    train(cases / "emoji/emoji.csv")
    assert use("evaluate", cases / "emoji/emoji.csv", "--json")[0]["accuracy"] == 1


def test_evaluate_goes_class_by_class(train, use, cases):
    train(cases / "per-class/train.csv", "--model", "multinomial")
    (report,) = use("evaluate", cases / "per-class/test.csv", "--json")
    assert report["classes"] == {
        "money": pytest.approx({"precision": 1, "recall": 2 / 3, "f1": 0.8, "support": 3}),
        "sport": pytest.approx({"precision": 0.5, "recall": 1, "f1": 2 / 3, "support": 1}),
    }
    assert report["majority_accuracy"] == 0.75
    assert report["confusions"] == [{"label": "money", "predicted": "sport", "documents": 1}]
    printed = [line.split() for line in use("evaluate", cases / "per-class/test.csv")]
    assert ["money", "1.0000", "0.6667", "0.8000", "3"] in printed
    assert ["1", "money", "taken", "for", "sport"] in printed


def test_fasttext_lines_give_a_multi_label_model(train, use, cases, tmp_path):
    data = cases / "fasttext/multi.txt"
    assert "3 labels" in train(data)
    (report,) = use("evaluate", data, "--json")
    assert {label: own["support"] for label, own in report["classes"].items()} == {
        "sport": 4,
        "money": 4,
        "local": 3,
    }
    assert report["micro_f1"] == 1
    assert use("predict", data, "--json")[0]["label"] == ["local", "sport"]
    assert use("predict", data)[1].split("\t")[1] == "local|sport"
    assert [why["runner_up"] for why in use("explain", data, "--json")[:2]] == [
        "not local",
        "not sport",
    ]
    for suffix in "parquet", "csv":
        use("predict", data, "-o", tmp_path / f"out.{suffix}")
    with open(tmp_path / "out.csv", newline="", encoding="utf-8") as file:
        assert json.loads(next(csv.DictReader(file))["predicted"]) == ["local", "sport"]


def test_joined_labels_need_a_separator_once(bursty, train, use, write, tmp_path):
    data = write(
        "a.csv",
        table(["wheat crop", "oil well", "rice crop"] * 2, ["grain|wheat", "oil", "grain"] * 2),
    )
    stopped = bursty("classify", "train", data, "-o", tmp_path / "model")
    assert stopped.status == 1 and "--label-separator '|'" in stopped.err
    train(data, "--label-separator", "|")
    assert list(use("evaluate", data, "--json")[0]["classes"]) == ["grain", "oil", "wheat"]
    train(data, "--label-separator", "none")
    assert "grain|wheat" in use("evaluate", data, "--json")[0]["classes"]


def test_balance_weights_and_thresholds_find_more_of_a_rare_class(train, use, write):
    data, test = (
        write(f"{seed}.csv", table(*topical_texts((480, 20), 0.15, seed))) for seed in (0, 1)
    )

    def recall(*options):
        return use("evaluate", test, "--json", *options)[0]["classes"]["1"]["recall"]

    train(data)
    plain = recall()
    assert recall("--threshold", "0.04") == recall("--threshold", "1=0.04") > plain + 0.2
    for options in ["--balance"], ["--class-weight", "1=24"], ["--threshold", "0.04"]:
        train(data, *options)
        assert recall() > plain + 0.2


def test_train_says_whether_it_beats_the_majority(train, write):
    said = train(write("a.csv", table(*topical_texts((60, 40), 0.6))))
    assert "held-out accuracy: " in said and "gives 0.6000" in said and "no better" not in said
    assert "no better than the majority" in train(
        write("b.csv", table(*topical_texts((60, 40), 0)))
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--features", "letters"], "features must be auto"),
        (["--features", "characters", "--model", "dcm"], "dcm reads only words"),
        (["--threshold", "0.3"], "name the class"),
        (["--threshold", "sport=3"], "from 0 to 1"),
        (["--threshold", "golf=0.3"], "is no class"),
        (["--class-weight", "sport=2", "--class-weight", "sport=3"], "given twice"),
        (["--class-weight", "sport=0"], "above 0"),
        (["--balance", "--model", "twcnb"], "no class priors"),
    ],
)
def test_bad_options_are_refused(bursty, cases, tmp_path, options, message):
    data = cases / "per-class/train.csv"
    result = bursty("classify", "train", data, "-o", tmp_path / "model", *options)
    assert result.status == 1 and message in result.err
