"""The tutorials' commands and Python, run as they stand."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIALS = sorted((Path(__file__).parents[1] / "docs").glob("tutorial-*.md"))


@pytest.mark.parametrize("tutorial", TUTORIALS, ids=lambda path: path.stem)
def test_tutorial_runs_and_ends_with_a_report(tutorial, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    runners = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
    for language, code in re.findall(
        r"(?ms)^```(sh|python)\n(.*?)^```", tutorial.read_text("utf-8")
    ):
        done = subprocess.run(
            [*runners[language], code],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{code}\n{done.stderr[-3000:]}"
    assert list(tmp_path.glob("*/results/report.html"))
