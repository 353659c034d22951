import html
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from bursty.report.latex import latex
from bursty.report.typeset import markdown, number

LABELS = [
    "$5_a",
    "[x](y)",
    "*b* _c_ __d__ ~~e~~ `f`",
    "a|b\\|c\\",
    "<script>&amp;",
    r"\input{x}%#^",
    'a--b "c"',
    "Ж日本 ελ",
    "007",
]


def test_markdown_shows_each_label_as_it_is():
    page = MarkdownIt("js-default", {"html": True}).render(markdown(pd.DataFrame({"a": LABELS})))
    shown = re.findall(r"<td>([^<]*)</td>", page)
    assert [html.unescape(cell) for cell in shown] == LABELS


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_whatever_the_text(tmp_path):
    every_character = ["".join(map(chr, range(start, start + 16))) for start in range(0, 592, 16)]
    table = pd.DataFrame({"a_b": [*LABELS, *every_character], "x": -np.inf, "y": np.nan})
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{latex(table)}"
        r"\end{document}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-800:]


def test_latex_keeps_other_scripts_for_the_engines_that_set_them():
    text = latex(pd.DataFrame({"é_$": ["Ж"]}))
    assert r"é\_\$" in text and r"\Umathchar Ж\else [U+0416]" in text and r"\toprule" in text


def test_a_long_latex_table_is_cut_into_pages_and_loses_no_row():
    text = latex(pd.DataFrame({"n": range(2, 102)}))
    assert text.count(r"\toprule") == 3
    assert re.findall(r"^(\d+) ", text, re.MULTILINE) == [str(n) for n in range(2, 102)]


def test_numbers_for_readers():
    values = [0.85349, 141.186, 3307.9, -0.02, 2e-7, np.inf, np.nan, 0]
    expected = ["0.853", "141.19", "3,307.90", "−0.020", "2.0e-07", "∞", "–", "0.000"]
    assert [number(value) for value in values] == expected
