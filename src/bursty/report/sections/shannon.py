"""Shannon's approximations to English."""

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables
from bursty.report.layout import named
from bursty.report.style import INDIGO, VERMILION, grouped_panels, legend
from bursty.report.typeset import number

_UNITS = {"characters": (INDIGO, "o"), "words": (VERMILION, "s")}


def draw_shannon(table: pd.DataFrame) -> Figure:
    figure, groups = grouped_panels(table, height=2.1)
    for axes, rows in groups:
        for unit, (colour, marker) in _UNITS.items():
            line = rows[rows["unit"] == unit]
            axes.plot(
                line["order"], line["bits_per_character"], color=colour, marker=marker, label=unit
            )
        axes.set_xticks(rows["order"].unique())
        axes.set(xlabel="Order (0 is uniform)", ylabel="Bits per test character", ylim=(0, None))
    legend(figure)
    return figure


def show_shannon(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns={"bits_per_character": "bits per character"})


def section(tables: Tables) -> Section:
    table = tables["shannon"]
    findings = []
    for corpus, rows in table.groupby("corpus", sort=False):
        ranked = rows.sort_values("bits_per_character", kind="stable").to_dict("records")
        uniform = next(row for row in ranked if row["order"] == 0)
        characters, words = (next(row for row in ranked if row["unit"] == u) for u in _UNITS)
        findings.append(
            f"On {named(corpus)}, a character costs {number(uniform['bits_per_character'], 2)} "
            "bits with "
            f"no model, {number(characters['bits_per_character'], 2)} by characters at order "
            f"{characters['order']}, and {number(words['bits_per_character'], 2)} by words at "
            f"order {words['order']}."
        )
    return Section(
        "Shannon's approximations",
        "How much like English is text drawn from an n-gram model, and how well does it predict?",
        [Table("Seeded samples, and the cost of held-out text.", show_shannon(table))],
        findings,
    )
