"""Clustering, scored against the labels that it never saw."""

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables, listing, wide
from bursty.report.style import dot_plot, grouped_panels
from bursty.report.typeset import number


def draw_clustering(table: pd.DataFrame) -> Figure:
    figure, groups = grouped_panels(table, height=1.2)
    for axes, rows in groups:
        dot_plot(axes, rows, "method", "nmi", "lowest", "highest")
        axes.set_xlabel("NMI (1 is perfect)")
    return figure


def section(tables: Tables) -> Section:
    table = tables["clustering"]
    leaders = []
    for corpus, rows in table.groupby("corpus", sort=False):
        first, *others = rows.sort_values("nmi", ascending=False, kind="stable").to_dict("records")
        close = [row["method"] for row in others if row["highest"] >= first["lowest"]]
        overlap = f"; its runs overlap those of {listing(close)}" if close else ""
        leaders.append(f"On {corpus}, {first['method']} leads ({number(first['nmi'])}){overlap}.")
    if "edcm-mixture" in set(table["method"]) and table["method"].nunique() > 1:
        nmi = table.pivot(index="corpus", columns="method", values="nmi")
        wins = nmi.index[nmi["edcm-mixture"] > nmi.drop(columns="edcm-mixture").max(axis=1)]
        where = listing(wins) if len(wins) else "no corpus"
        leaders.append(f"The bursty model, edcm-mixture, beats the others on {where}.")
    return Section(
        "Clustering",
        "Without labels, does a mixture of bursty models recover the classes better?",
        [
            Table(
                f"Mean NMI of {table['runs'].max()} runs. All methods are annealed alike.",
                wide(table, "method", "corpus", "nmi"),
            )
        ],
        leaders,
    )
