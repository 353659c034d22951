"""What a study hands to the report. All strings are plain text; the page escapes them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import pandas as pd

Tables: TypeAlias = Mapping[str, pd.DataFrame]
"""The run's tables that have rows, by file name without `.csv`."""


class Table(NamedTuple):
    caption: str
    rows: pd.DataFrame
    folded: bool = False
    """Detail that the reader opens on demand."""


class Section(NamedTuple):
    """Shown as question, the study's figures, tables, findings."""

    title: str
    question: str
    tables: Sequence[Table]
    findings: Sequence[str]
    """Sentences whose numbers and verdicts are computed from the tables, the main one first."""
    warnings: Sequence[str] = ()
    """Reasons to distrust the results."""


def wide(table: pd.DataFrame, rows: str | list[str], columns: str, values: str) -> pd.DataFrame:
    """A column for each value of `columns`. Unlike a plain pivot, it keeps the table's order."""
    keys = [rows] if isinstance(rows, str) else rows
    spread = table.pivot(index=keys, columns=columns, values=values).reindex(
        index=table[keys].drop_duplicates().set_index(keys).index, columns=table[columns].unique()
    )
    # A user's corpus may be called "model".
    return spread.rename_axis(columns=None).reset_index(allow_duplicates=True)


def listing(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = list(items) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last
