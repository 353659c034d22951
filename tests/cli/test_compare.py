"""The commands that run the workflow."""

import io
import os
import re
import subprocess
import sys
import zipfile

import pytest

from bursty.pipeline.location import ROOT
from bursty.tables import read_table
from tests.documents.samples import multi_label_texts
from tests.pipeline.running import write_topics


@pytest.mark.slow
def test_classify_compare_from_a_wheel_names_the_words_that_leak(cases, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    # The kernels that the checkout has compiled serve the same code here.
    for cache in (ROOT / "src").rglob("__pycache__"):
        if (folder := tmp_path / "site" / cache.parent.relative_to(ROOT / "src")).exists():
            (folder / cache.name).mkdir()
            for kernel in cache.glob("*.nb[ci]"):
                (folder / cache.name / kernel.name).write_bytes(kernel.read_bytes())
    data = cases / "leaks" / "headers.csv"
    options = ["-o", "my study", "--splits", "2", "--models", "multinomial"]
    done = subprocess.run(
        [sys.executable, "-m", "bursty", "classify", "compare", data, *options],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"(?m)^multinomial +100\.0 ", done.stdout)
    assert "give the label away: “garage” for garage and “garden” for garden" in done.stdout
    assert "my study/results/report.html" in done.stderr
    assert all(line.startswith("bursty: ") for line in done.stderr.splitlines())
    log = (tmp_path / "my study/results/logs/run.log").read_text()
    assert "site/bursty/pipeline/shipped/Snakefile" in log
    results = tmp_path / "my study" / "results"
    assert read_table(results / "tables" / "accuracy.csv")["folds"].tolist() == [2]
    assert "garage" in (results / "report.html").read_text()


def test_lm_compare_reads_standard_input_and_shows_the_unknown_word_rate(
    bursty, cases, tmp_path, monkeypatch
):
    folder = cases / "vocabulary-size"
    text = io.BytesIO((folder / "train_small.txt").read_bytes())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(text))
    words = tmp_path / "words"
    words.write_bytes((folder / "train_large.txt").read_bytes() + text.getvalue())
    done = bursty(
        *("lm", "compare", "-", "-o", tmp_path, "--vocab", words),
        *("--valid", folder / "train_large.txt", "--test", folder / "test.txt"),
        *("--order", 2, "--methods", "modified-kneser-ney"),
    )
    assert done.status == 0, done.err
    table = read_table(tmp_path / "results" / "tables" / "perplexity.csv")
    assert table[["method", "order"]].values.tolist() == [
        ["modified-kneser-ney", n] for n in (1, 2)
    ]
    assert f"modified-kneser-ney  {table['perplexity'].iloc[-1]:,.1f}" in re.sub(
        " {2,}", "  ", done.out
    )
    assert f"{table['oov_rate'].iloc[0]:.1%} of the test tokens are unknown" in done.out


def test_a_job_s_error_is_one_line(bursty, tmp_path):
    (tmp_path / "r8.csv").write_text("label,text\na,x\na,y\na,z\n")
    done = bursty("classify", "compare", tmp_path / "r8.csv", "-o", tmp_path / "study")
    assert (done.status, done.out) == (1, "")
    *_, error = done.err.splitlines()
    assert done.err.count("bursty: error") == 1
    assert error.startswith(f"bursty: error: {tmp_path}/r8.csv:2: this and every other")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("classify compare absent.csv -o out", "absent.csv: No such file"),
        ("classify compare data -o data/out", "would lie in, or overwrite, the input data"),
        ("classify compare data/a.csv -o data/a.csv", "is a file"),
        ("classify compare data/a.csv -o out --models dmc", "did you mean 'dcm'"),
        ("classify compare data/a.csv -o out --sweep size=50", "a size is a share"),
        ("classify compare data/a.csv -o out --predictions a=absent.csv", "absent.csv: No such"),
        ("lm compare data/a.csv -o out --scores a=bad.yaml a=bad.yaml", "one name to two files"),
        ("lm compare - --test - -o out", "standard input can be read only once"),
        ("lm compare data/a.csv -o out --methods kats", "did you mean 'katz'"),
        ("lm compare data/a.csv -o out --methods adaptive", "name a smoothing method"),
        ("reproduce -o out --config offline=true seed=x", "config: seed: 'x' is not"),
        ("reproduce --offline -o out --config seed", "write 'seed' as key=value"),
        ("reproduce --offline -o out --configfile bad.yaml", "unknown key 'sead'"),
        ("reproduce --offline -o out --configfile data/a.csv", "holds no settings"),
    ],
)
def test_refusals_write_nothing(bursty, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    write_topics(tmp_path / "data" / "a.csv")
    (tmp_path / "bad.yaml").write_text("sead: 1")
    before = set(tmp_path.rglob("*"))
    done = bursty(*arguments.split())
    assert done.status == 1 and message in done.err
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.slow
def test_classify_compare_takes_several_labels_to_a_document(bursty, write, tmp_path):
    texts, labels = multi_label_texts(0)
    rows = (f"{text},{'|'.join(own)}\n" for text, own in zip(texts, labels, strict=True))
    data = write("tags.csv", "text,label\n" + "".join(rows))
    models = ["dcm-mix", "multinomial", "ngram", "svm-characters"]
    done = bursty(
        *("classify", "compare", data, "-o", tmp_path / "study", "--label-separator", "|"),
        *("--splits", 2, "--models", *models),
    )
    assert done.status == 0, done.err
    assert "micro-F1" in done.out
    table = read_table(tmp_path / "study/results/tables/accuracy.csv")
    assert table["model"].tolist() == models
    assert (table["micro_f1"] > 0.85).all() and (table["accuracy"] <= table["micro_f1"]).all()
