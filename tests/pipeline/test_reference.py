import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from bursty.pipeline.reference import check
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
    return lambda **run: check(write_run(tmp_path / "run", **run), reference).faults


def test_the_command_fails_on_a_wrong_number(tmp_path):
    wrong = TABLES["perplexity"].replace(639.3, 639.5)
    folders = write_run(tmp_path / "run", perplexity=wrong), write_run(tmp_path / "reference")
    command = [sys.executable, "-m", "bursty.pipeline.reference", *folders]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (
        1,
        "perplexity.csv: ptb, mle, order 1: perplexity is 639.5, not 639.3 ± 0.064\n",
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
    [fault] = check(run, write_run(tmp_path / "reference", perplexity=table)).faults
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


def test_a_user_s_tolerances_widen_or_narrow_ours(bursty, write, tmp_path):
    reference = write_run(tmp_path / "reference")
    # Bare tables will do for a reference.
    (reference / "provenance.json").unlink()

    def status(accuracy, tolerances):
        write_run(tmp_path / "study/results", accuracy=TABLES["accuracy"].replace(0.89, accuracy))
        config = write("mine.yaml", f"tolerances: {tolerances}")
        arguments = "--against", reference / "tables", "--configfile", config
        done = bursty("check", tmp_path / "study", *arguments)
        return done.status, (done.out + done.err).strip()

    assert status(0.88, "{}") == (
        1,
        "accuracy.csv: 20news, dcm: accuracy is 0.88, not 0.89 ± 0.0021",
    )
    assert status(0.88, "{accuracy: {columns: {accuracy: 0.02}}}")[0] == 0
    assert status(0.88, "{default: {absolute: 2e-2}}")[0] == 0
    assert status(0.891, "{accuracy: {absolute: 0}}")[0] == 1
    assert "no table is called 'acuracy'" in status(0.89, "{acuracy: {absolute: 0}}")[1]
    assert "no column 'f1'" in status(0.89, "{accuracy: {columns: {f1: 0}}}")[1]


@pytest.mark.parametrize(
    ("claim", "status", "said"),
    [
        ("corpus: r8, where: {model: dcm}, expected: 0.9, better: higher", 0, "that hold: 1."),
        (
            "corpus: [r8, 20news], where: {}, expected: 0.95",
            1,
            "On 20news: measured 0.89, expected",
        ),
        ("where: {model: mine}, expected: 0.9", 1, "no row of accuracy.csv with model mine"),
        ("where: {}, expectd: 0.9", 1, "error: config: "),
    ],
)
def test_a_user_s_claims(bursty, write, tmp_path, claim, status, said):
    entry = f"{{claim: 'On {{corpus}}', table: accuracy, column: accuracy, {claim}}}"
    config = write("mine.yaml", f"claims: [{entry}]")
    done = bursty("check", write_run(tmp_path / "run"), "--configfile", config)
    assert done.status == status and said in done.out + done.err


def test_a_check_of_nothing_does_not_pass(bursty, tmp_path):
    run = write_run(tmp_path / "run")
    for arguments in [run], [run, "--against", tmp_path], [tmp_path / "absent", "--against", run]:
        done = bursty("check", *arguments)
        assert done.status == 1 and "error" in done.err
