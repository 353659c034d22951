"""Tables as plain text, Markdown and LaTeX, in which any text stays text."""

import math
import re
import unicodedata

import pandas as pd

from bursty.runtime.normalization import normalized

MISSING = "–"

_WRAPPED_WIDTH = 40
_PAGE_LINES = 46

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
    "∞": r"$\infty$",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
}
# Beyond ASCII, what pdfLaTeX sets with no package loaded.
_PDFLATEX_SIGNS = "ßæÆøØœŒłŁ±×–—…‘’“”°£§"
_PDFLATEX_ACCENTS = "\u0300\u0301\u0302\u0303\u0306\u0307\u0308\u030a\u030b\u030c\u0327"


def number(value: float, decimals: int | None = None) -> str:
    """`value` for a reader; without `decimals`, with fewer of them as it grows."""
    if pd.isna(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if decimals is None and value != 0 and not 1e-4 <= abs(value) < 1e9:
        return f"{value:.1e}"
    if decimals is None:
        size = abs(value)
        decimals = 0 if size >= 1e5 else 2 if size >= 10 else 4 if 0 < size < 1e-3 else 3
    return f"{value:z,.{decimals}f}".replace("-", "−")


def cells(table: pd.DataFrame) -> tuple[list[str], list[list[str]], list[bool]]:
    """The header, the rows as text, and which columns align to the right."""
    columns = [_column_text(column) for _, column in table.items()]
    numeric = [
        all(re.fullmatch(r"[-+−<]? ?[\d∞].{0,28}|–|", cell) for cell in column)
        for column in columns
    ]
    header = [_one_line(str(name)) for name in table.columns]
    return header, [list(row) for row in zip(*columns, strict=True)], numeric


def _column_text(column: pd.Series) -> list[str]:
    if pd.api.types.infer_dtype(column) == "boolean":
        return [MISSING if pd.isna(value) else "yes" if value else "no" for value in column]
    if pd.api.types.is_numeric_dtype(column):
        whole = pd.api.types.is_integer_dtype(column) or (
            (column.dropna() % 1 == 0).all() and column.max() > 1
        )
        return [number(value, 0 if whole else None) for value in column]
    return [MISSING if pd.isna(value) else _one_line(str(value)) for value in column]


def _one_line(text: str) -> str:
    """Line breaks become spaces, and other control characters their escapes."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f]", lambda sign: ascii(sign[0])[1:-1], " ".join(text.split())
    )


def plain(table: pd.DataFrame) -> str:
    """Aligned columns, for a terminal."""
    header, rows, numeric = cells(table)
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    layout = "  ".join(
        f"{{:{'>' if right else '<'}{width}}}" for right, width in zip(numeric, widths, strict=True)
    )
    return "".join(layout.format(*row).rstrip() + "\n" for row in [header, *rows])


def markdown(table: pd.DataFrame) -> str:
    """A pipe table, as GitHub reads it."""
    header, rows, numeric = cells(table)
    lines = [[_markdown_text(cell) for cell in row] for row in [header, *rows]]
    lines.insert(1, ["--:" if right else "---" for right in numeric])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _markdown_text(text: str) -> str:
    # An underscore between letters is inert, and common in column names.
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def latex(table: pd.DataFrame) -> str:
    r"""To `\input` into a document that loads booktabs: a `tabular`, or one for each page."""
    header, rows, numeric = cells(table)
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    # Columns of sentences share what the others leave of the line.
    wrapped = [width > _WRAPPED_WIDTH for width in widths]
    share = 0.4 / max(1, sum(wrapped))
    alignment = "".join(
        rf"p{{{share:.2f}\linewidth}}" if wrap else "r" if right else "l"
        for wrap, right in zip(wrapped, numeric, strict=True)
    )
    heading, *lines = (" & ".join(map(_latex_text, row)) + r" \\" for row in [header, *rows])
    top = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", heading, r"\midrule"]
    # A tabular never breaks, and rows past the foot of the page would be lost.
    step = max(1, _PAGE_LINES // math.ceil(max(widths) / _WRAPPED_WIDTH))
    return "\n".join(
        "\n".join([*top, *lines[start : start + step], r"\bottomrule", r"\end{tabular}", ""])
        for start in range(0, max(1, len(lines)), step)
    )


def _latex_text(text: str) -> str:
    escaped = normalized(text).translate(str.maketrans(_LATEX))
    escaped = re.sub(r"([-'])(?=\1)", r"\1{}", escaped)  # no ligatures
    # XeLaTeX and LuaLaTeX set any script. pdfLaTeX would stop, so it gets the code points.
    return re.sub(r"[^\x00-\x7f]+", lambda run: _either_engine(run[0]), escaped)


def _either_engine(run: str) -> str:
    if all(map(_pdflatex_knows, run)):
        return run
    points = "".join(f"[U+{ord(character):04X}]" for character in run)
    return rf"{{\ifdefined\Umathchar {run}\else {points}\fi}}"


def _pdflatex_knows(character: str) -> bool:
    letter, *accents = list(unicodedata.normalize("NFD", character))
    accented = ord(character) < 0x180 and letter.isascii() and accents[0] in _PDFLATEX_ACCENTS
    return accented or character in _PDFLATEX_SIGNS
