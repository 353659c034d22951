import re
import subprocess
import sys

import pytest

from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import check_output


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    (tmp_path / "a.txt").write_text("words")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("-", "is not a file"),
        ("", "is not a file"),
        ("new/", "is a folder"),
        ("data/../a.txt", "would overwrite an input"),
        ("data/new/model", "lies in the input folder data"),
        ("a.txt/model", "a.txt is not a folder that you can write in"),
        ("model.arpa.xz", "does not write .xz files"),
        ("lm.gz", "does not write .gz files"),
        ("reviews.CSV", "does not write .CSV files"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(output, message):
    with pytest.raises(BurstyError, match=re.escape(message)):
        check_output(output, ["a.txt", "data"], (".arpa", ".arpa.gz"))


def test_standard_output_is_added_to_and_not_replaced(tmp_path):
    program = (
        "from bursty.runtime.outputs import *; check_output('/dev/stdout', [])\n"
        "with atomic_write('/dev/stdout') as stream: stream.write(b' and more')"
    )
    with open("a.txt", "a") as log:
        subprocess.run([sys.executable, "-c", program], stdout=log, check=True)
    assert (tmp_path / "a.txt").read_text() == "words and more"
