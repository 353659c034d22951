import html
import re

import numpy as np
import pandas as pd
from markdown_it import MarkdownIt

from bursty.report.latex import latex
from bursty.report.typeset import markdown, number
from tests.report.compiling import compiled, needs_latex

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


@needs_latex
def test_latex_compiles_whatever_the_text(tmp_path):
    every_character = ["".join(map(chr, range(start, start + 16))) for start in range(0, 592, 16)]
    table = pd.DataFrame({"a_b": [*LABELS, *every_character], "x": -np.inf, "y": np.nan})
    compiled(tmp_path, latex(table))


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
