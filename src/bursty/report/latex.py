r"""Tables for LaTeX. They need only booktabs, and any text in them stays text."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import pandas as pd
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from bursty.report.blocks import DAGGER, Ranking
from bursty.report.layout import SMALLEST_POINTS, current
from bursty.report.typeset import Bold, cells, ranked
from bursty.runtime.normalization import normalized

_WRAPPED_WIDTH = 40
_PAGE_LINES = 46
_POINTS_PER_INCH = 72.27
# TeX takes the first of these sizes and paddings, in points, at which a table fits its line.
_SIZES = ((9, 6), (9, 4), (8, 4), (8, 3), (SMALLEST_POINTS, 3))

_LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    # Braces keep these from joining a neighbour, or being read as an option of `\\`.
    **{sign: "{" + sign + "}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r'\texttt{"}',
    "`": r"\textasciigrave{}",
    DAGGER: r"$\dagger$",
    "∞": r"$\infty$",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
}
# Beyond ASCII, what pdfLaTeX sets with no package loaded.
_PDFLATEX_SIGNS = "ßæÆøØœŒłŁ±×–—…‘’“”°£§"
_PDFLATEX_ACCENTS = "\u0300\u0301\u0302\u0303\u0306\u0307\u0308\u030a\u030b\u030c\u0327"


class _Cell(NamedTuple):
    code: str
    width: float
    """In points, at the smallest size."""


def latex(table: pd.DataFrame) -> str:
    r"""To `\input` across the page: a `tabular`, or one for each page."""
    header, rows, numeric = cells(table)
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    # Columns of sentences share what the others leave of the line.
    wrapped = [width > _WRAPPED_WIDTH for width in widths]
    share = 0.4 / max(1, sum(wrapped))
    alignment = "".join(
        rf"p{{{share:.2f}\linewidth}}" if wrap else "r" if right else "l"
        for wrap, right in zip(wrapped, numeric, strict=True)
    )
    heading, *lines = (_line([*map(escaped, row)]) for row in [header, *rows])
    # A tabular never breaks, and rows past the foot of the page would be lost.
    step = max(1, _PAGE_LINES // math.ceil(max(widths) / _WRAPPED_WIDTH))
    return "\n".join(
        _fitted([_tabular(alignment + "@{}", [heading, r"\midrule", *lines[start : start + step]])])
        for start in range(0, max(1, len(lines)), step)
    )


def ranking_latex(ranking: Ranking) -> str:
    """To fit one column. Corpora for which there is no room go below the others."""
    header, rows, _ = cells(ranked(ranking))
    room = current().venue.column * _POINTS_PER_INCH
    columns = [
        _column(title, [row[n] for row in rows], 0.3 * room) for n, title in enumerate(header) if n
    ]
    spare = room - _width(DAGGER)
    left = spare - sum(max(c.width for c in each) + 2 * _SIZES[-1][1] for each in columns)
    first = header[0], *(row[0] for row in rows)
    labels = [_stacked(text, max(left, 0.35 * room), "t", "l") for text in first]
    for count in range(1, len(columns) + 1):
        across = math.ceil(len(columns) / count)
        widths = [max(c.width for each in columns[n::across] for c in each) for n in range(across)]
        if max(c.width for c in labels) + sum(widths) + 2 * _SIZES[-1][1] * across <= spare:
            break
    # The widths above are the worst case, so TeX tries the table in one piece first.
    tabulars = [_in_blocks(labels, columns, n) for n in dict.fromkeys([len(columns), across])]
    return _fitted(tabulars, escaped(ranking.legend))


def _in_blocks(labels: list[_Cell], columns: list[list[_Cell]], across: int) -> str:
    lines = []
    for start in range(0, len(columns), across):
        block = zip(labels, *columns[start : start + across], strict=True)
        heading, *body = (_line([cell.code for cell in row]) for row in block)
        lines += [r"\midrule", heading, r"\midrule", *body]
    return _tabular("l" + "r" * across + r"@{\kern.5em}", lines[1:])


def _column(title: str, values: list[str], widest: float) -> list[_Cell]:
    """The heading breaks to about the width of the values. A mark hangs into the padding."""
    column = []
    for value in values:
        digits, bold = value.removesuffix(DAGGER), isinstance(value, Bold)
        code = rf"\textbf{{{escaped(digits)}}}" if bold else escaped(digits)
        if digits != value:
            code += rf"\rlap{{{escaped(DAGGER)}}}"
        column.append(_Cell(code, _width(digits) * (1.16 if bold else 1)))
    snug = max(*(cell.width for cell in column), *map(_width, _pieces(title, widest)), 38)
    return [_stacked(title, snug, "b", "r"), *column]


def _stacked(text: str, width: float, vertical: str, side: str) -> _Cell:
    """`text` on as many lines as it needs."""
    lines = [""]
    for piece in _pieces(text, width):
        if lines[-1] and _width((lines[-1] + piece).strip()) > width:
            lines.append("")
        lines[-1] += piece
    lines = [line.strip() for line in lines]
    code = r"\\".join(map(escaped, lines))
    if len(lines) > 1:
        # In braces, so that the inner rows do not read as the table's.
        code = rf"{{\begin{{tabular}}[{vertical}]{{@{{}}{side}@{{}}}}{code}\end{{tabular}}}}"
    return _Cell(code, max(map(_width, lines)))


def _pieces(text: str, widest: float) -> list[str]:
    """Cut after spaces and hyphens and, in a word wider than `widest`, anywhere."""
    pieces = []
    for word in re.split(r"(?<=[-_/ ])", text):
        pieces.append("")
        for letter in word:
            if _width((pieces[-1] + letter).strip()) > widest:
                pieces.append("")
            pieces[-1] += letter
    return pieces


def _width(text: str) -> float:
    """In Computer Modern, LaTeX's default, which is wider than the Times of most venues."""
    # Its 7-point design is up to 17% wider than the 10-point one scaled down.
    return (
        sum(_ems(letter) * (1.14 if letter.isdigit() else 1.17) for letter in text) * _SIZES[-1][0]
    )


@cache
def _ems(letter: str) -> float:
    if letter.isascii() and (letter.isalnum() or letter in " .,-()%:'"):
        font = FT2Font(font_manager.findfont("cmr10"))
        font.set_size(1000, 72)
        return float(font.load_char(ord(letter)).linearHoriAdvance / 65536 / 1000)
    if letter in DAGGER + "–":
        return 0.5
    return 1 if letter in _LATEX or letter.isascii() or _pdflatex_knows(letter) else 4.6


def _line(row: Sequence[str]) -> str:
    return " & ".join(row) + r" \\"


def _tabular(alignment: str, lines: list[str]) -> str:
    top = rf"\begin{{tabular}}{{@{{}}{alignment}}}"
    return "\n".join([top, r"\toprule", *lines, r"\bottomrule", r"\end{tabular}"])


def _fitted(tabulars: list[str], note: str = "") -> str:
    """The first of `tabulars` that fits the line, in the largest type at which it does."""
    lines = [
        r"\begingroup\sbox0{\hspace{2\linewidth}}% Set again, smaller, until it fits the line.",
        r"\def\fit#1#2{\ifdim\wd0>\linewidth\sbox0{\fontsize{#1}{\the\numexpr#1+2\relax}"
        r"\selectfont\tabcolsep=#2pt\rows}\fi}%",
    ]
    for tabular in tabulars:
        attempts = "".join(rf"\fit{{{size}}}{{{padding}}}" for size, padding in _SIZES)
        lines += [r"\def\rows{%", tabular + "}%", attempts + "%"]
    lines.append(r"\noindent\usebox0%")
    if note:
        lines.append(rf"\par\smallskip\fontsize{{8}}{{10}}\selectfont\noindent {note}\par")
    return "\n".join([*lines, r"\endgroup", ""])


def escaped(text: str) -> str:
    code = normalized(text).translate(str.maketrans(_LATEX))
    code = re.sub(r"([-'])(?=\1)", r"\1{}", code)  # no ligatures
    # XeLaTeX and LuaLaTeX set any script. pdfLaTeX would stop, so it gets the code points.
    return re.sub(r"[^\x00-\x7f]+", lambda run: _either_engine(run[0]), code)


def _either_engine(run: str) -> str:
    if all(map(_pdflatex_knows, run)):
        return run
    points = "".join(f"[U+{ord(character):04X}]" for character in run)
    return rf"{{\ifdefined\Umathchar {run}\else {points}\fi}}"


def _pdflatex_knows(character: str) -> bool:
    letter, *accents = list(unicodedata.normalize("NFD", character))
    accented = ord(character) < 0x180 and letter.isascii() and accents[0] in _PDFLATEX_ACCENTS
    return accented or character in _PDFLATEX_SIGNS
