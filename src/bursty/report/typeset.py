"""Tables as plain text and Markdown, in which any text stays text."""

import math
import re

import pandas as pd

from bursty.report.blocks import DAGGER, Ranking
from bursty.report.layout import NAME_COLUMNS, named

MISSING = "–"


class Bold(str):
    """A cell that is the best of its column."""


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


def ranked(ranking: Ranking) -> pd.DataFrame:
    """The cells of a paper's table. A lone corpus leaves room for the details."""
    columns = [pd.Series(ranking.values.index, name="method", dtype=object)]
    for corpus, values in ranking.values.items():
        best = ranking.best(str(corpus))
        texts = (
            (Bold if method in best else str)(
                number(value, ranking.decimals) + DAGGER * ((corpus, method) in ranking.significant)
            )
            for method, value in values.items()
        )
        columns.append(pd.Series(list(texts), name=corpus, dtype=object))
    if len(columns) == 2:
        columns += [pd.Series(list(texts), name=name) for name, texts in ranking.details.items()]
    return pd.concat(columns, axis="columns")


def cells(table: pd.DataFrame) -> tuple[list[str], list[list[str]], list[bool]]:
    """The header, the rows as text, and which columns align to the right."""
    columns = [_column_text(column) for _, column in table.items()]
    numeric = [
        all(re.fullmatch(r"[-+−<]? ?[\d∞].{0,28}|–|", cell) for cell in column)
        for column in columns
    ]
    header = [one_line(named(name)) for name in table.columns]
    return header, [list(row) for row in zip(*columns, strict=True)], numeric


def _column_text(column: pd.Series) -> list[str]:
    if pd.api.types.infer_dtype(column) == "boolean":
        return [MISSING if pd.isna(value) else "yes" if value else "no" for value in column]
    if pd.api.types.is_numeric_dtype(column):
        whole = pd.api.types.is_integer_dtype(column) or (
            (column.dropna() % 1 == 0).all() and column.max() > 1
        )
        return [number(value, 0 if whole else None) for value in column]
    if column.name in NAME_COLUMNS:
        column = column.map(lambda cell: cell if isinstance(cell, Bold) else named(cell), "ignore")
    return [
        value if isinstance(value, Bold) else MISSING if pd.isna(value) else one_line(str(value))
        for value in column
    ]


def one_line(text: str) -> str:
    """Line breaks become spaces, and other control characters their escapes."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f]", lambda sign: ascii(sign[0])[1:-1], " ".join(text.split())
    )


def plain(table: pd.DataFrame) -> str:
    """Aligned columns, for a terminal."""
    header, rows, numeric = cells(table)
    for place, column in enumerate(zip(*rows, strict=True)):
        if any(cell.endswith(DAGGER) for cell in column):
            for row in rows:
                row[place] += "" if row[place].endswith(DAGGER) else " "  # digits line up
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


def ranking_markdown(ranking: Ranking) -> str:
    return f"{markdown(ranked(ranking))}\n{_markdown_text(ranking.legend)}\n"


def _markdown_text(text: str) -> str:
    # An underscore between letters is inert, and common in column names.
    escaped = re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return f"**{escaped}**" if isinstance(text, Bold) else escaped
