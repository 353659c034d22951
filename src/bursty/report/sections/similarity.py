"""The DCM's Fisher kernel against tf-idf cosine."""

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables, listing, wide
from bursty.report.style import look, panels, shorten

_KERNEL = "dcm-fisher"


def draw_similarity(table: pd.DataFrame) -> Figure:
    rows = table[table["method"] == _KERNEL]
    figure, (axes,) = panels(height=0.8 + 0.2 * len(rows))
    places, marks = range(len(rows)), look(_KERNEL, linestyle="none")
    axes.axvline(0, color=look("tf-idf")["color"], linewidth=0.8)
    axes.hlines(places, 100 * rows["low"], 100 * rows["high"], color=marks["color"])
    axes.plot(100 * rows["difference"], places, **marks)
    axes.set_yticks(places, [shorten(corpus, 16) for corpus in rows["corpus"]])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel(f"Precision at {rows['top'].max()}, less tf-idf's (points)")
    return figure


def section(tables: Tables) -> Section:
    table = tables["similarity"]
    rows = table[table["method"] == _KERNEL]
    better, worse = rows["low"] > 0, rows["high"] < 0
    unclear = ~(better | worse)
    verdicts = {"better than": better, "worse than": worse, "not clearly different from": unclear}
    findings = [
        f"The Fisher kernel is {verdict} tf-idf cosine on "
        + listing(
            f"{row['corpus']} ({100 * row['difference']:+z.1f} points)".replace("(-", "(−")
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
                f"Precision at {table['top'].max()}: the share of a test document's nearest "
                "training documents that are of its class",
                wide(table, "method", "corpus", "precision"),
            )
        ],
        findings,
    )
