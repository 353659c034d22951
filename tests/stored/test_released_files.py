"""Models saved in each released format must keep opening. Never write these files again."""

import json
from pathlib import Path

import pytest

from bursty import load

TEXT = "the kettle is hot\nfill the pear saw"
SAVED = [
    pytest.param(answers.with_name(name), answer, id=f"{answers.parent.name}/{name}")
    for answers in sorted(Path(__file__).parent.glob("version-*/answers.json"))
    for name, answer in json.loads(answers.read_bytes()).items()
]


@pytest.mark.parametrize(("path", "answer"), SAVED)
def test_a_saved_model_gives_the_answer_that_it_gave_then(path, answer):
    if path.suffix == ".lm":
        assert load(path).score(TEXT) == pytest.approx(answer, rel=1e-5)
    else:
        scores = load(path).predict_log_proba([TEXT])[0]
        assert scores == pytest.approx(answer, rel=1e-5, abs=1e-9)
