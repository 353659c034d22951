"""Smoothing methods for n-gram models, after Chen and Goodman."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Ranking, Section, Table, Tables, by_corpus, listing, wide
from bursty.report.layout import named
from bursty.report.style import grouped_panels, label, legend, look, panels
from bursty.report.typeset import number, ranked
from bursty.studies.lm_kinds import KIND_OF, KINDS

_BASELINE = "jelinek-mercer"
_ZOOM = 1.3
"""The right panels reach to this multiple of the lowest perplexity."""


def _tuned_where_possible(table: pd.DataFrame) -> pd.DataFrame:
    return table[~(table["method"] + "-tuned").isin(table["method"])]


def _smoothers(table: pd.DataFrame) -> pd.DataFrame:
    """Without the other kinds of model, which are more than a way to smooth."""
    table = table.dropna(subset="zero_rate")  # sentence scores, from a model of any kind
    return table[~table["method"].str.startswith(tuple(KIND_OF.keys() - KINDS["ngram"].methods))]


def draw_perplexity(table: pd.DataFrame) -> Figure:
    corpora = table.groupby("corpus", sort=False)
    figure, grid = panels(2 * len(corpora))
    for (corpus, rows), whole, detail in zip(corpora, grid[::2], grid[1::2], strict=True):
        rows = _tuned_where_possible(rows)
        # MLE is finite only at order 1, and would be a stray point.
        finite = rows[np.isfinite(rows["perplexity"]) & (rows["method"] != "mle")]
        for axes, title in ((whole, ""), (detail, ", enlarged")):
            for method, line in finite.groupby("method", sort=False):
                axes.plot(line["order"], line["perplexity"], **look(str(method)))
            axes.set_title(label(corpus, 20) + title)
            axes.set(xlabel="Order of the n-grams", ylabel="Perplexity (per token)")
            axes.set_xticks(rows["order"].unique())
        if len(finite):
            whole.set_yscale("log")
            # Another kind of model may be far below the lines that this panel is there to part.
            ngrams = finite[finite["method"].isin(KINDS["ngram"].methods)]
            lowest = (ngrams if len(ngrams) else finite)["perplexity"].min()
            finite = finite[finite["perplexity"] > lowest / _ZOOM]
            detail.set_ylim(0.98 * finite["perplexity"].min(), _ZOOM * lowest)
            orders = finite.loc[finite["perplexity"] < _ZOOM * lowest, "order"]
            detail.set_xlim(orders.min() - 0.2, rows["order"].max() + 0.2)
    legend(figure)
    return figure


def draw_learning_curve(table: pd.DataFrame) -> Figure:
    table = table.assign(order="order " + table["order"].astype(str))
    figure, groups = grouped_panels(table, ["corpus", "order"], height=2.6)
    for axes, rows in groups:
        rows = _tuned_where_possible(rows)
        rows = rows[np.isfinite(rows["relative"]) & ~rows["method"].str.match("additive|mle")]
        for method, line in rows.groupby("method", sort=False):
            marks, sizes = look(str(method)), line["train_tokens"]
            axes.plot(sizes, line["relative"], **marks)
            axes.fill_between(
                sizes, line["low"], line["high"], color=marks["color"], alpha=0.15, linewidth=0
            )
        if len(rows):
            axes.set_xscale("log")
        axes.set_xlabel("Training text (tokens)")
        axes.set_ylabel("Cross-entropy less Jelinek-Mercer's\n(bits per token)")
    legend(figure)
    return figure


def show_perplexity(table: pd.DataFrame) -> pd.DataFrame:
    orders = table.sort_values("order", kind="stable")
    shown = wide(
        orders.assign(order="order " + orders["order"].astype(str)),
        ["corpus", "method"],
        "order",
        "perplexity",
    )
    place = {corpus: n for n, corpus in enumerate(table["corpus"].unique())}
    return shown.sort_values("corpus", key=lambda corpus: corpus.map(place), kind="stable")


def rank_perplexity(tables: Tables) -> Ranking:
    """Each method at its highest order."""
    table = tables["perplexity"]
    orders = table["order"].fillna(0)
    top = table[orders == orders.groupby([table["corpus"], table["method"]]).transform("max")]
    highest = top["order"].max()
    others = top[top["order"] != highest].dropna(subset="order").drop_duplicates("method")
    measure = f"Test perplexity at order {highest:.0f}" + "".join(
        f"; {named(row['method'])} at {row['order']:.0f}" for row in others.to_dict("records")
    )
    ranking = Ranking(measure, by_corpus(top, "method", "perplexity"), 1, higher_is_better=False)
    if "perplexity_differences" not in tables:
        return ranking
    tests = tables["perplexity_differences"]
    baseline = tests["baseline"].iloc[0]
    tests = tests[tests["baseline"] == baseline].merge(top[["corpus", "method", "order"]])
    marked = tests[(tests["low"] > 0) | (tests["high"] < 0)]
    return ranking._replace(
        significant={*zip(marked["corpus"], marked["method"], strict=True)},
        test=f"Differs from {named(baseline)} (95% paired-bootstrap interval)",
    )


def section(tables: Tables) -> Section:
    table, differences = tables["perplexity"], tables.get("perplexity_differences")
    smoothers = _smoothers(table)
    ranking = rank_perplexity(tables)
    shown = [
        Table(ranking.legend, ranked(ranking)),
        Table("Test perplexity at every order", show_perplexity(table), folded=True),
    ]
    if differences is not None:
        shown.append(
            Table("Differences, with paired-bootstrap intervals", differences, folded=True)
        )
    findings = [_finding(rows) for _, rows in smoothers.groupby("corpus", sort=False)]
    if "learning_curve" in tables:
        findings += _leaders_by_size(tables["learning_curve"])
    return Section(
        "Smoothing",
        "Which way of smoothing an n-gram model predicts unseen text best?",
        shown,
        findings,
    )


def _finding(rows: pd.DataFrame) -> str:
    best = rows.sort_values("perplexity", kind="stable").iloc[0]
    rivals = rows[rows["order"] == best["order"]].set_index("method")["perplexity"]
    sentence = (
        f"On {named(best['corpus'])}, the lowest n-gram perplexity is "
        f"{number(best['perplexity'])}, "
        f"by {named(best['method'])} at order {best['order']:.0f}"
    )
    baseline = rivals.get(f"{_BASELINE}-tuned", rivals.get(_BASELINE))
    if baseline is not None and baseline > best["perplexity"]:
        sentence += f": {1 - best['perplexity'] / baseline:.1%} below Jelinek-Mercer's"
    sentence += "."
    unsmoothed = rows[(rows["method"] == "mle") & np.isinf(rows["perplexity"])]
    if len(unsmoothed):
        last = unsmoothed.sort_values("order").iloc[-1]
        sentence += (
            f" Without smoothing, {last['zero_rate']:.1%} of all test tokens get probability 0 "
            f"at order {last['order']:.0f}, so perplexity is infinite."
        )
    return sentence


def _leaders_by_size(curves: pd.DataFrame) -> Iterator[str]:
    highest = curves[curves["order"] == curves["order"].max()]
    for corpus, rows in highest.groupby("corpus", sort=False):
        leaders = rows.loc[rows.groupby("train_tokens")["cross_entropy"].idxmin(), "method"]
        wins = (
            f"{named(method)} leads at {count}" for method, count in leaders.value_counts().items()
        )
        yield (
            f"On {named(corpus)} at order {rows['order'].max()}, {listing(wins)} of the "
            f"{len(leaders)} "
            "training sizes."
        )
