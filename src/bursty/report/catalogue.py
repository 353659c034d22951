"""What the report is made of. The workflow reads this too, so it imports nothing heavy.

Each key of `STUDIES` names a module of bursty.report.sections, which defines:

- `draw_<figure>(*tables) -> Figure` for each of its figures;
- `section(tables) -> Section`, its part of report.html;
- optionally `show_<table>(table) -> DataFrame`, a typeset table's layout for readers.
"""

from collections.abc import Collection
from typing import NamedTuple


class Plot(NamedTuple):
    """A figure, written as figures/<name>.pdf and .png."""

    name: str
    tables: tuple[str, ...]
    caption: str


class Study(NamedTuple):
    """A section of the report, shown if the first of `typeset` has rows."""

    typeset: tuple[str, ...]
    """Tables that are also written as Markdown and LaTeX."""
    plots: tuple[Plot, ...] = ()


# In the order of the report.
STUDIES: dict[str, Study] = {
    # verdicts
    # corpora
    # burstiness
    # classification
    # smoothing
    # adaptive
    # classic experiments
}


def available(tables: Collection[str]) -> dict[str, Study]:
    """The studies, cut down to what can be made from `tables`."""
    found = {
        name: Study(
            tuple(table for table in study.typeset if table in tables),
            tuple(plot for plot in study.plots if all(table in tables for table in plot.tables)),
        )
        for name, study in STUDIES.items()
    }
    return {name: study for name, study in found.items() if study.typeset or study.plots}
