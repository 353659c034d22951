import csv

import numpy as np
import pandas as pd
import pytest

from bursty import BurstyError
from bursty.tables import read_table, write_table

LABELS = ["007", "NA", "None", "1.0", "True", "", 'a,"b"\nc', "x\r\ny", "Ж日本", "'plain", "nan"]
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "'=1", "''-1"]


@pytest.mark.parametrize("labels", [LABELS, FORMULAS, *([label] for label in LABELS)])
def test_text_reads_back_as_it_was(tmp_path, labels):
    write_table(pd.DataFrame({"n": 1, "label": labels, "after": 2.0}), tmp_path / "t.csv")
    table = read_table(tmp_path / "t.csv")
    assert table["label"].tolist() == labels
    assert table["after"].tolist() == [2.0] * len(labels)


def test_no_text_cell_starts_a_formula(tmp_path):
    write_table(pd.DataFrame({"=name": FORMULAS, "x": -1.5}), tmp_path / "t.csv")
    with open(tmp_path / "t.csv", newline="") as stream:
        rows = list(csv.reader(stream))
    assert [row[0] for row in rows if not row[0].startswith("'")] == ["+1", "-1"]
    assert rows[1][1] == "-1.5"
    assert list(read_table(tmp_path / "t.csv")) == ["=name", "x"]


def test_numbers_keep_their_types(tmp_path):
    table = pd.DataFrame(
        {"n": [1, 2, 3], "x": [np.nan, np.inf, 1e-12], "one": 1.0, "ok": [True, False, True]}
    )
    write_table(table, tmp_path / "t.csv")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.csv"), table)


def test_a_table_with_no_rows_keeps_its_columns(tmp_path):
    write_table(pd.DataFrame(columns=["a", "b"]), tmp_path / "t.csv")
    table = read_table(tmp_path / "t.csv")
    assert table.empty and list(table) == ["a", "b"]


def test_an_empty_file_is_named(tmp_path):
    (tmp_path / "t.csv").touch()
    with pytest.raises(BurstyError, match=r"t\.csv: not a results table"):
        read_table(tmp_path / "t.csv")
