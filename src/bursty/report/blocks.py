"""What a study hands to the report. All strings are plain text; the page escapes them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import pandas as pd

from bursty.report.layout import named

DAGGER = "†"

Tables: TypeAlias = Mapping[str, pd.DataFrame]
"""The run's tables that have rows, by file name without `.csv`."""


class Table(NamedTuple):
    caption: str
    rows: pd.DataFrame
    folded: bool = False
    """Detail that the reader opens on demand."""


class Ranking(NamedTuple):
    """A table as a paper prints it: methods by corpora, the best in bold, significance marked."""

    measure: str
    values: pd.DataFrame
    """A row for each method and a column for each corpus."""
    decimals: int
    higher_is_better: bool = True
    significant: Collection[tuple[str, str]] = ()
    """Pairs of a corpus and a method."""
    test: str = ""
    """What is true of those."""
    details: Mapping[str, Sequence[str]] = {}
    """Further columns for the first corpus, by their headings."""

    def best(self, corpus: str) -> list[str]:
        """Methods that print alike share the lead."""
        values = self.values[corpus].dropna().map(lambda value: round(value, self.decimals))
        top = values.max() if self.higher_is_better else values.min()
        return list(values.index[values == top]) if abs(top) < float("inf") else []

    @property
    def legend(self) -> str:
        return f"{self.measure}." + (f" {DAGGER} {self.test}." if self.test else "")


class Number(NamedTuple):
    """A value for numbers.tex."""

    name: tuple[str, ...]
    text: str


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


def by_corpus(table: pd.DataFrame, method: str, value: str) -> pd.DataFrame:
    """The `values` of a ranking, in the table's order."""
    spread = table.pivot(index=method, columns="corpus", values=value)
    return spread.reindex(index=table[method].unique(), columns=table["corpus"].unique())


def names(items: Iterable[object]) -> str:
    """A `listing` of methods or corpora."""
    return listing(map(named, items))


def listing(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = list(items) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last
