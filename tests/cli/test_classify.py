import csv
import json

import pytest

from tests.documents.samples import texts_and_labels


def write(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("text", "label"), *rows])
    return path


@pytest.fixture
def data(tmp_path):
    return write(tmp_path / "train.csv", zip(*texts_and_labels(), strict=True))


@pytest.fixture
def model(bursty, data, tmp_path):
    result = bursty("classify", "train", data, "-o", tmp_path / "model")
    assert (result.status, result.out) == (0, "")
    assert "dcm-mix, from 12 documents in 3 classes" in result.err
    return tmp_path / "model"


def records(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_evaluate(bursty, model, tmp_path):
    rows = [("pear", "fruit"), ("plum", "fruit"), ("saw", "007"), ("hammer", "fruit")]
    test = write(tmp_path / "test.csv", rows)
    (summary,) = records(bursty("classify", "evaluate", model, test, "--json"))
    assert (summary["accuracy"], summary["documents"]) == (0.75, 4)
    assert summary["macro_f1"] == pytest.approx((4 / 5 + 2 / 3) / 2)
    assert summary["log_loss"] > 0
    assert "accuracy           0.7500" in bursty("classify", "evaluate", model, test).out


def test_labels_that_the_model_lacks_are_errors_and_are_named(bursty, model, tmp_path):
    test = write(tmp_path / "test.csv", [("pear", "fruit"), ("saw", "tool")])
    result = bursty("classify", "evaluate", model, test, "--json")
    assert records(result)[0]["accuracy"] == 0.5
    assert "test.csv:3" in result.err and "tool" in result.err
    result = bursty("classify", "evaluate", model, write(test, [("saw", "tool")]))
    assert result.status == 1 and "none of the labels" in result.err


def test_predict_lists_a_row_for_each_line(bursty, model, tmp_path):
    (tmp_path / "new.txt").write_text("Hammer!\n\nSchnee\n")
    rows = bursty("classify", "predict", model, tmp_path / "new.txt").out.splitlines()
    assert [row.split("\t")[:2] for row in rows] == [
        ["document", "label"],
        [f"{tmp_path}/new.txt:1", "007"],
        [f"{tmp_path}/new.txt:3", "Wetter"],
    ]


def test_a_label_stays_one_cell_of_text(bursty, tmp_path):
    data = write(tmp_path / "odd.csv", [("pear", "=1+1"), ("saw", "a\tb")])
    bursty("classify", "train", data, "-o", tmp_path / "model")
    out = bursty("classify", "predict", tmp_path / "model", data).out
    rows = list(csv.reader(out.splitlines(), delimiter="\t"))
    assert [row[1] for row in rows[1:]] == ["'=1+1", "a\tb"]


def test_explain(bursty, model, tmp_path):
    (tmp_path / "new.txt").write_text("pear and a pear\n")
    (why,) = records(bursty("classify", "explain", model, tmp_path / "new.txt", "--json"))
    assert (why["label"], why["words"][0]["word"]) == ("fruit", "pear")
    out = bursty("classify", "explain", model, tmp_path / "new.txt", "--top", 1).out
    assert "pear x2" in out and "(3 more)" in out
    (top,) = records(bursty("classify", "explain", model, "--top", 1, "--json"))
    assert (top["007"], top["Wetter"]) == (["saw"], ["regen"])
    assert bursty("classify", "explain", model, "--top", 5000).status == 1
    assert bursty("classify", "explain", model, "--text-column", "text").status == 1


@pytest.mark.parametrize("name", ["multinomial", "dcm", "dcm-discriminative"])
def test_a_document_of_unseen_words_gets_the_priors(bursty, cases, tmp_path, name):
    model = tmp_path / "model"
    bursty("classify", "train", cases / "priors/train.csv", "-o", model, "--model", name)
    result = bursty("classify", "predict", model, cases / "priors/test.txt", "--json")
    assert records(result)[0]["probabilities"] == pytest.approx({"common": 0.9, "rare": 0.1})
    assert "1 of 2 documents have no word" in result.err


def test_a_pseudocount_of_zero_is_refused(bursty, cases, tmp_path):
    arguments = "--model", "multinomial", "--set", "pseudocount=0", "-o", tmp_path / "model"
    result = bursty("classify", "train", cases / "no-smoothing/train.csv", *arguments)
    assert result.status == 1 and "no class can produce" in result.err
    assert not (tmp_path / "model").exists()


def test_a_parameter_is_honoured(bursty, cases, tmp_path):
    arguments = "--model", "multinomial", "--set", "pseudocount=0.5", "-o", tmp_path / "model"
    bursty("classify", "train", cases / "no-smoothing/train.csv", *arguments)
    test = cases / "no-smoothing/test.txt"
    pear_plum = records(bursty("classify", "predict", tmp_path / "model", test, "--json"))[1]
    assert pear_plum["probability"] == pytest.approx(2.5 / (2.5 + 0.5))


@pytest.mark.parametrize("name", ["dcm", "ngram"])
@pytest.mark.parametrize(
    ("options", "known"),
    [
        ((), {"pear", "a", "tart", "and"}),
        (("--tokenizer", "whitespace"), {"a", "tart", "and"}),
        (("--min-count", 2), {"pear", "a", "and"}),
        (("--min-length", 2), {"pear", "tart", "and"}),
        (("--stop-words", "english"), {"pear", "tart"}),
    ],
)
def test_word_options_are_honoured(bursty, data, tmp_path, name, options, known):
    bursty("classify", "train", data, "-o", tmp_path / "model", "--model", name, *options)
    (tmp_path / "new.txt").write_text("Pear, and a tart\n")
    result = bursty("classify", "explain", tmp_path / "model", tmp_path / "new.txt", "--json")
    assert {each["word"] for each in records(result)[0]["words"]} == known


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--set", "pseudocount=1"), "has no parameter 'pseudocount'; it has epochs"),
        (("--set", "epochs=many"), "write it like epochs=4"),
        (("--model", "dcm-discriminative", "--set", "shrinkages=0.1,2"), "from 0 to 1"),
        (("--min-count", 99), "train.csv: no word is left"),
    ],
)
def test_bad_options_are_refused(bursty, data, tmp_path, options, message):
    result = bursty("classify", "train", data, "-o", tmp_path / "model", *options)
    assert result.status == 1 and message in result.err


def test_bad_files_are_refused(bursty, data, model, tmp_path):
    assert "overwrite an input" in bursty("classify", "train", data, "-o", data).err
    lone = write(tmp_path / "lone.csv", [("pear", "a"), ("plum", "a")])
    assert "only one class" in bursty("classify", "train", lone, "-o", model).err
    assert "is not a model" in bursty("classify", "predict", data, data).err
    content = bytearray(model.read_bytes())
    content[len(content) // 2] ^= 1
    model.write_bytes(content)
    assert "damaged" in bursty("classify", "predict", model, data).err
