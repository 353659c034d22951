import os
import re
import subprocess
import sys

import pytest

from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import atomic_write, check_output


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
        ("model.klm", "KenLM binary"),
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


def test_a_write_protected_file_is_kept(tmp_path):
    (tmp_path / "a.txt").chmod(0o444)
    with pytest.raises(BurstyError, match="write-protected"):
        check_output("a.txt", [])
    with pytest.raises(BurstyError, match="write-protected"), atomic_write("a.txt") as stream:
        stream.write(b"other")
    assert (tmp_path / "a.txt").read_text() == "words"


def test_the_partial_file_of_a_killed_run_is_removed_and_a_live_one_is_not(tmp_path):
    program = (
        "from bursty.runtime.outputs import *\n"
        "with atomic_write('model'): print(flush=True); input()"
    )
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        with atomic_write("other"):
            pass
        assert len(list(tmp_path.glob("*.partial"))) == 1
        run.kill()
    with atomic_write("other"):
        pass
    assert not list(tmp_path.glob("*.partial"))


def test_another_machines_partial_file_is_removed_only_when_old(tmp_path):
    new, old = (tmp_path / f".bursty-00000000-999999999-{digit * 12}.partial" for digit in "01")
    users = tmp_path / ".bursty-notes.partial"
    for path in new, old, users:
        path.touch()
    for path in old, users:
        os.utime(path, (0, 0))
    with atomic_write("model"):
        pass
    assert set(tmp_path.glob("*.partial")) == {new, users}
