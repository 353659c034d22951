"""Clustering, scored against the labels that it never saw."""

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Ranking, Section, Table, Tables, by_corpus, names
from bursty.report.layout import named
from bursty.report.style import dot_plot, dot_plot_height, grouped_panels
from bursty.report.typeset import number, ranked


def draw_clustering(table: pd.DataFrame) -> Figure:
    figure, groups = grouped_panels(table, height=dot_plot_height(table["method"]))
    for axes, rows in groups:
        dot_plot(axes, rows, "method", "nmi", "lowest", "highest")
        axes.set_xlabel("NMI (1 is perfect)")
    return figure


def rank_clustering(tables: Tables) -> Ranking:
    table = tables["clustering"]
    return Ranking(f"Mean NMI of {table['runs'].max()} runs", by_corpus(table, "method", "nmi"), 3)


def section(tables: Tables) -> Section:
    table, ranking = tables["clustering"], rank_clustering(tables)
    leaders = []
    for corpus, rows in table.groupby("corpus", sort=False):
        first, *others = rows.sort_values("nmi", ascending=False, kind="stable").to_dict("records")
        close = [row["method"] for row in others if row["highest"] >= first["lowest"]]
        overlap = f"; its runs overlap those of {names(close)}" if close else ""
        leader = f"{named(first['method'])} leads ({number(first['nmi'])})"
        leaders.append(f"On {named(corpus)}, {leader}{overlap}.")
    if "edcm-mixture" in set(table["method"]) and table["method"].nunique() > 1:
        nmi = table.pivot(index="corpus", columns="method", values="nmi")
        wins = nmi.index[nmi["edcm-mixture"] > nmi.drop(columns="edcm-mixture").max(axis=1)]
        where = names(wins) if len(wins) else "no corpus"
        leaders.append(f"The bursty model, {named('edcm-mixture')}, beats the others on {where}.")
    return Section(
        "Clustering",
        "Without labels, does a mixture of bursty models recover the classes better?",
        [Table(f"{ranking.legend} All methods are annealed alike.", ranked(ranking))],
        leaders,
    )
