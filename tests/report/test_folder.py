import json

import pytest

from bursty.report.folder import take_over
from bursty.report.page import redraw, write_study
from bursty.runtime.errors import BurstyError


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_used_again_holds_one_study_and_the_user_s_files(tables, write, tmp_path):
    write("figures/mine.pdf", "mine")
    write_study({"accuracy": tables["accuracy"]}, tmp_path, "a command")
    write_study({"corpora": tables["corpora"]}, tmp_path, "a command")
    names = {path.name for path in tmp_path.glob("*/*")}
    assert names == {"mine.pdf", "corpora.csv", "corpora.md", "corpora.tex", "numbers.tex"}


def test_other_tables_are_not_drawn_into_a_study(tables, write, tmp_path):
    for name in ("theirs", "mine"):
        write_study({"corpora": tables["corpora"]}, tmp_path / name, "a command")
    write("unrecorded/tables/accuracy.csv", "mine")
    write("site/report.html", "mine")
    before = contents(tmp_path)
    for name in ("mine", "unrecorded", "site"):
        with pytest.raises(BurstyError, match="choose another folder"):
            redraw(tmp_path / "theirs/tables", tmp_path / name)
    assert contents(tmp_path) == before
    (tmp_path / "mine/report.html").unlink()
    redraw(tmp_path / "mine/tables", tmp_path / "mine")
    assert contents(tmp_path) == before


def test_a_folder_s_list_removes_nothing_outside_it(write, tmp_path):
    kept = write("kept", "mine")
    record = {"maker": "a command", "files": {"../kept": [], str(kept): []}}
    write("out/.bursty-run.json", json.dumps(record))
    take_over(tmp_path / "out", "a command", [])
    assert kept.exists()
