"""Whether the models with lower perplexity also prefer well-ordered sentences."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables, names, wide
from bursty.report.layout import SMALLEST_POINTS, named
from bursty.report.style import GREY, grouped_panels, label, legend, look
from bursty.report.typeset import number

# Additive smoothing's perplexity would squeeze all the others into one corner.
_SCALE = 3


def draw_good_sentences(table: pd.DataFrame) -> Figure:
    figure, groups = grouped_panels(table, ["corpus", "corruption"], height=2.6)
    for axes, rows in groups:
        near = rows["perplexity"] < _SCALE * rows["perplexity"].min()
        for row in rows[near].to_dict("records"):
            marks = look(row["method"])
            # Without lines, dashes cannot set the back-off forms apart.
            if marks["linestyle"] != "-":
                marks |= {"fillstyle": "left", "markerfacecolor": marks["color"]}
            share, low, high = (100 * row[key] for key in ("preferred", "low", "high"))
            axes.vlines(row["perplexity"], low, high, color=marks["color"], linewidth=0.6)
            marks["linestyle"] = "none"
            axes.plot(row["perplexity"], share, **marks)
        axes.set(xlabel="Test perplexity", ylabel="Real sentence preferred (%)")
        far = [
            f"{label(row['method'], 20)}: {row['preferred']:.0%} at {number(row['perplexity'], 0)}"
            for row in rows[~near].to_dict("records")
        ]
        small: dict[str, Any] = {"fontsize": SMALLEST_POINTS, "color": GREY, "linespacing": 1.1}
        axes.annotate("\n".join(far), (0, 1.04), xycoords="axes fraction", **small)
        axes.set_title(axes.get_title("left"), pad=7 + 9 * len(far))
    legend(figure)
    return figure


def show_good_sentences(table: pd.DataFrame) -> pd.DataFrame:
    return wide(table, ["corpus", "method", "order", "perplexity"], "corruption", "preferred")


def section(tables: Tables) -> Section:
    table = tables["good_sentences"]
    findings = []
    for (corpus, corruption), rows in table.groupby(["corpus", "corruption"], sort=False):
        finite = rows[np.isfinite(rows["perplexity"])]
        if finite.empty:
            continue
        ranked = finite.sort_values("preferred", kind="stable").to_dict("records")
        worst, best = ranked[0], ranked[-1]
        finding = (
            f"On {named(corpus)}, against {corruption} words, the real sentence wins from "
            f"{worst['preferred']:.1%} of the time ({named(worst['method'])}, with "
            f"{worst['tied']:.0%} "
            f"ties) to {best['preferred']:.1%} ({named(best['method'])})."
        )
        if finite["preferred"].nunique() > 2:
            correlation = finite["perplexity"].corr(finite["preferred"], method="spearman")
            finding += f" The rank correlation with perplexity is {number(correlation, 2)}."
        findings.append(finding)
    infinite = table[np.isinf(table["perplexity"])]
    if len(infinite):
        findings.append(
            f"The perplexity of {names(infinite['method'].unique())} is infinite, and it ties "
            f"at least {infinite['tied'].min():.0%} of the pairs."
        )
    return Section(
        "Good sentences",
        "Does a model with a lower perplexity prefer real sentences to scrambled ones?",
        [
            Table(
                "The share of test sentences ranked above their shuffled version, and above the "
                "one with two neighbouring words swapped.",
                show_good_sentences(table),
                folded=True,
            )
        ],
        findings,
    )
