"""The tutorials' commands and Python, run as they stand."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.peers import CLIENTS
from bursty import NgramModel
from tests.lm.subwords import sentencepiece_model
from tests.peers import needs

DOCS = Path(__file__).parents[1] / "docs"
TUTORIALS = sorted(DOCS.glob("tutorial-*.md"))


def examples(page):
    return re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text("utf-8"))


def run(examples, folder):
    """What they print."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    runners, printed = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}, ""
    for language, code in examples:
        done = subprocess.run(
            [*runners[language], code],
            cwd=folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{code}\n{done.stderr[-3000:]}"
        printed += done.stdout
    return printed


@pytest.mark.parametrize("tutorial", TUTORIALS, ids=lambda path: path.stem)
def test_tutorial_runs_and_ends_with_a_report(tutorial, tmp_path):
    run(examples(tutorial), tmp_path)
    assert list(tmp_path.glob("*/results/report.html"))


def test_the_recipes_run(cases, write, tmp_path):
    text = write("train.txt", (cases / "tiny/train.txt").read_text()).read_text()
    sentencepiece_model(tmp_path, text.splitlines())
    write("crawl.jsonl", '{"text": "qqq"}\n{"text": "the kettle is hot"}\n{"text": "pot it"}\n')
    recipes = examples(DOCS / "using-models.md")
    own = [each for each in recipes if not re.search("pyctcdecode|flashlight", each[1])]
    assert run(own, tmp_path).splitlines()[1:] == ["accuracy 1.0", "best: fill the kettle"]
    assert (tmp_path / "head.jsonl").read_text() == '{"text": "the kettle is hot"}\n'


@needs(CLIENTS)
def test_the_lines_for_pyctcdecode_run_where_kenlm_is_absent(cases, tmp_path, monkeypatch):
    NgramModel(3).fit(cases / "tiny/train.txt").save(tmp_path / "model.arpa")
    monkeypatch.setenv("PYTHONPATH", str(CLIENTS))
    (code,) = (code for _, code in examples(DOCS / "using-models.md") if "pyctcdecode" in code)
    code += "import numpy\nprint(decoder.decode(numpy.eye(28)[[*map(labels.index, 'the cup')]]))"
    assert run([("python", code)], tmp_path) == "the cup\n"
