"""Corpora that come and go, served on loopback."""

import hashlib
import json
import subprocess
import sys

import pytest

from bursty.evaluation.folds import Folds
from bursty.pipeline.config import load_config
from bursty.pipeline.location import ROOT
from bursty.pipeline.selection import Selection
from bursty.runtime.errors import BurstyError
from bursty.tables import read_table
from tests.archives import industry_sector_files, tar_of
from tests.corpora.server import Answer, loopback_server
from tests.pipeline.running import snakemake, write_prose


@pytest.fixture
def server():
    with loopback_server() as running:
        yield running


@pytest.fixture
def select(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def selection(**corpora):
        corpora = {name: {"task": "text", **entry} for name, entry in corpora.items()}
        selected = Selection(
            load_config(ROOT, {"run_on": [*corpora], "corpora": corpora}), tmp_path
        )
        selected.fetch()
        return selected

    return selection


def test_a_run_that_reaches_no_corpus_is_an_error_and_the_next_tries_again(select, server):
    url = server.serve("/a.txt", Answer(status=404), b"text")
    entry = {"url": url, "sha256": hashlib.sha256(b"text").hexdigest()}
    with pytest.raises(BurstyError, match=r"no corpus could be reached\n  mine: .*404"):
        select(mine=entry)
    assert select(mine=entry).available() == ["mine"]


def test_a_digest_mismatch_is_an_error_even_beside_a_good_corpus(select, server, tmp_path):
    good = {"path": str(write_prose(tmp_path / "good.txt"))}
    with pytest.raises(BurstyError, match="digest mismatch"):
        select(good=good, bad={"url": server.serve("/a.txt", b"altered"), "sha256": "a" * 64})


def test_a_relative_path_may_start_where_the_command_was_typed(select, tmp_path):
    write_prose(tmp_path / "a.txt")
    assert select(mine={"path": "a.txt"}).source("mine")["paths"] == [str(tmp_path / "a.txt")]
    with pytest.raises(BurstyError, match=r"corpora\.mine\.path: b\.txt: no such file"):
        select(mine={"path": "b.txt"})


def test_a_misspelt_key_stops_snakemake(tmp_path):
    output = snakemake(tmp_path, {"offline": True, "miror": "."}, fails=True)
    assert "unknown key 'miror'; did you mean 'mirror'?" in output


def test_industry_sector_is_compared_but_not_checked(tmp_path, server):
    """The pages are made up, so the accuracy is not the published one."""
    letters = str.maketrans("0123456789", "abcdefghij")
    pages = {
        name: page.decode("latin-1").translate(letters).encode("latin-1")
        for name, page in list(industry_sector_files().items())[:-15]
    }
    config = {
        "run_on": ["industry-sector", "gone"],
        "corpora": {
            "industry-sector": {
                "url": server.serve("/sector.tar.gz", tar_of(pages)),
                "protocol": {"splits": 1},
            },
            "gone": {
                "task": "text",
                "url": server.serve("/b", Answer(status=404)),
                "sha256": "a" * 64,
            },
        },
        "classification": {"models": ["multinomial"]},
    }
    output = snakemake(tmp_path, config, "replicate", "results/provenance.json", fails=True)
    assert "the replication failed:\n  gone is missing" in output
    assert "Industry Sector" not in output
    row = read_table(tmp_path / "results/tables/replication.csv").iloc[0]
    assert (row["status"], row["checked"], row["published"]) == ("differs", False, 0.6)
    assert row["measured"] > 0.9
    folds = Folds.load(tmp_path / "results/corpora/industry-sector/folds.bin")
    assert (len(folds.classes), len(folds.labels)) == (104, 9555)
    recorded = json.loads((tmp_path / "results/provenance.json").read_text())["corpora"]
    assert recorded["industry-sector"]["shape"] == {"classes": 104, "documents": 9555}
    assert folds.tested.mean() == pytest.approx(0.5, abs=0.01)
    assert "html" in folds.fold(0).words


def test_jobs_can_start_a_python_whose_path_has_a_space(tmp_path):
    (tmp_path / "my tools").mkdir()
    (tmp_path / "my tools" / "snake").symlink_to(sys.executable)
    program = (
        "import os, sys; from bursty.pipeline.location import name_python_plainly;"
        "sys.executable = sys.argv[1]; name_python_plainly();"
        "os.system(f'{sys.executable} -c \"print(6 * 7)\"')"
    )
    command = [sys.executable, "-c", program, tmp_path / "my tools" / "snake"]
    assert subprocess.check_output(command) == b"42\n"
