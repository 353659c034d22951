"""The DCM's Fisher kernel against tf-idf cosine."""

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Ranking, Section, Table, Tables, by_corpus, listing
from bursty.report.layout import named
from bursty.report.style import label, look, panels
from bursty.report.typeset import ranked

_KERNEL = "dcm-fisher"


def draw_similarity(table: pd.DataFrame) -> Figure:
    rows = table[table["method"] == _KERNEL]
    figure, (axes,) = panels(height=0.95 + 0.2 * len(rows))
    places, marks = range(len(rows)), look(_KERNEL, linestyle="none")
    axes.axvline(0, color=look("tf-idf")["color"], linewidth=0.8)
    axes.hlines(places, 100 * rows["low"], 100 * rows["high"], color=marks["color"])
    axes.plot(100 * rows["difference"], places, **marks)
    axes.set_yticks(places, [label(corpus, 16) for corpus in rows["corpus"]])
    axes.set_ylim(len(rows) - 0.4, -0.6)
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
        test=f"Differs from {named('tf-idf')} (95% interval)",
    )


def section(tables: Tables) -> Section:
    table, ranking = tables["similarity"], rank_similarity(tables)
    rows = table[table["method"] == _KERNEL]
    better, worse = rows["low"] > 0, rows["high"] < 0
    unclear = ~(better | worse)
    verdicts = {"better than": better, "worse than": worse, "not clearly different from": unclear}
    findings = [
        f"The Fisher kernel is {verdict} tf-idf cosine on "
        + listing(
            f"{named(row['corpus'])} ({100 * row['difference']:+z.1f} points)".replace("(-", "(−")
            for row in rows[chosen].to_dict("records")
        )
        + "."
        for verdict, chosen in verdicts.items()
        if chosen.any()
    ]
    return Section(
        "Similarity",
        "Does the DCM's Fisher kernel find related documents as well as tf-idf does?",
        [
            Table(
                f"{ranking.legend} Precision is the share of a test document's nearest training "
                "documents that are of its class.",
                ranked(ranking),
            )
        ],
        findings,
    )
