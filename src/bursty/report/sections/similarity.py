"""Each way to find related documents, against tf-idf cosine."""

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Ranking, Section, Table, Tables, by_corpus, listing
from bursty.report.layout import named
from bursty.report.style import dot_plot, dot_plot_height, grouped_panels, look
from bursty.report.typeset import ranked

_BASELINE = "tf-idf"


def draw_similarity(table: pd.DataFrame) -> Figure:
    others = table[table["method"] != _BASELINE].copy()
    others[["difference", "low", "high"]] *= 100
    figure, groups = grouped_panels(others, height=dot_plot_height(others["method"]) + 0.2)
    for axes, rows in groups:
        axes.axvline(0, color=look(_BASELINE)["color"], linewidth=0.8)
        dot_plot(axes, rows, "method", "difference", "low", "high")
        axes.set_xlabel(f"Precision at {rows['top'].max()}, less\ntf-idf's (points)")
    return figure


def rank_similarity(tables: Tables) -> Ranking:
    table = tables["similarity"]
    marked = table[(table["low"] > 0) | (table["high"] < 0)]
    return Ranking(
        f"Precision at {table['top'].max()} (%)",
        100 * by_corpus(table, "method", "precision"),
        1,
        significant={*zip(marked["corpus"], marked["method"], strict=True)},
        test=f"Differs from {named(_BASELINE)} (95% interval)",
    )


def _findings(method: str, rows: pd.DataFrame) -> list[str]:
    better, worse = rows["low"] > 0, rows["high"] < 0
    unclear = ~(better | worse)
    verdicts = {"better than": better, "worse than": worse, "not clearly different from": unclear}
    return [
        f"The method {named(method)} is {verdict} {named(_BASELINE)} on "
        + listing(
            f"{named(row['corpus'])} ({100 * row['difference']:+z.1f} points)".replace("(-", "(−")
            for row in rows[chosen].to_dict("records")
        )
        + "."
        for verdict, chosen in verdicts.items()
        if chosen.any()
    ]


def section(tables: Tables) -> Section:
    table, ranking = tables["similarity"], rank_similarity(tables)
    findings = [
        finding
        for method, rows in table[table["method"] != _BASELINE].groupby("method", sort=False)
        for finding in _findings(str(method), rows)
    ]
    return Section(
        "Similarity",
        "Which methods find related documents better than tf-idf does?",
        [
            Table(
                f"{ranking.legend} Precision is the share of a test document's nearest training "
                "documents that are of its class.",
                ranked(ranking),
            )
        ],
        findings,
    )
