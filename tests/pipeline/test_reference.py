import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from bursty.pipeline.reference import compare
from bursty.tables import write_table

TABLES = {
    "accuracy": pd.DataFrame(
        {"corpus": ["20news", "r8"], "model": "dcm", "accuracy": [0.89, 0.95], "sd": [0.005, None]}
    ),
    "perplexity": pd.DataFrame(
        {"corpus": "ptb", "method": "mle", "order": [1, 2], "perplexity": [639.3, float("inf")]}
    ),
    "markov": pd.DataFrame({"statistic": ["vowels"], "measured": [8639]}),
}
CORPORA = ["20news", "r8", "ptb", "onegin"]


def write_run(folder, not_run=(), required=("r8", "ptb"), **changed):
    shutil.rmtree(folder, ignore_errors=True)
    for name, table in (TABLES | changed).items():
        if table is not None:
            write_table(table, folder / "tables" / f"{name}.csv")
    corpora = {name: {} for name in CORPORA if name not in not_run}
    record = {"corpora": corpora, "not_run": not_run, "required": required}
    (folder / "provenance.json").write_text(json.dumps(record))
    return folder


@pytest.fixture
def faults(tmp_path):
    reference = write_run(tmp_path / "reference")
    return lambda **run: compare(write_run(tmp_path / "run", **run), reference)


def test_the_command_fails_on_a_wrong_number(tmp_path):
    wrong = TABLES["perplexity"].replace(639.3, 639.5)
    folders = write_run(tmp_path / "run", perplexity=wrong), write_run(tmp_path / "reference")
    command = [sys.executable, "-m", "bursty.pipeline.reference", *folders]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (
        1,
        "perplexity.csv: ptb, mle: perplexity is 639.5, not 639.3\n",
    )


def test_tolerances(faults):
    assert faults() == []
    assert faults(accuracy=TABLES["accuracy"].replace(0.89, 0.891)) == []
    assert len(faults(accuracy=TABLES["accuracy"].replace(0.89, 0.893))) == 1
    assert len(faults(accuracy=TABLES["accuracy"].replace(0.89, float("nan")))) == 1
    assert len(faults(markov=TABLES["markov"].replace(8639, 8640))) == 1


def test_only_the_adaptive_rows_of_perplexity_have_a_wider_tolerance(tmp_path):
    table = pd.DataFrame({"corpus": "ptb", "method": ["katz", "adaptive"], "perplexity": 100.0})
    run = write_run(tmp_path / "run", perplexity=table.assign(perplexity=101.0))
    [fault] = compare(run, write_run(tmp_path / "reference", perplexity=table))
    assert "katz" in fault


def test_only_a_corpus_that_is_not_required_may_be_missing(faults):
    without = {"accuracy": TABLES["accuracy"][1:], "markov": None}
    missing = ["accuracy.csv: 20news, dcm: the row is missing", "markov.csv: the table is missing"]
    assert faults(not_run=["20news", "onegin"], **without) == []
    assert faults(not_run=["20news", "onegin"], required=CORPORA, **without) == missing
    assert faults(**without) == missing


def test_a_stale_reference_fails(faults):
    more = pd.concat([TABLES["accuracy"], TABLES["accuracy"][:1].assign(model="svm")])
    assert faults(accuracy=more) == ["accuracy.csv: 20news, svm: the row is new"]
    assert faults(other=more) == ["other.csv: the reference has no such table"]
    assert faults(accuracy=more.drop(columns="sd")) == ["accuracy.csv: has no column sd"]
