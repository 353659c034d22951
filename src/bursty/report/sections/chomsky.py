"""Chomsky's sentence against its reversal."""

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables, names
from bursty.report.layout import named
from bursty.report.style import BLACK, grouped_panels, look
from bursty.report.typeset import number

_AGGREGATE = "aggregate-bigram"


def draw_chomsky(runs: pd.DataFrame) -> Figure:
    figure, groups = grouped_panels(runs.dropna(subset="log10_ratio"), height=2.7)
    for axes, rows in groups:
        models = rows.groupby("model", sort=False)
        for place, (model, ratios) in enumerate(models["log10_ratio"]):
            marks = look(str(model))
            marks["linestyle"] = "none"
            axes.plot(ratios, [place] * len(ratios), **marks)
        axes.axvline(0, color=BLACK, linewidth=0.6, zorder=1)
        shown = [named(model).removesuffix("-tuned") for model in rows["model"].unique()]
        axes.set_yticks(range(len(models)), shown)
        axes.set(xlabel="log10 (sentence / reversal)", ylim=(len(models) - 0.4, -0.6))
        axes.tick_params(axis="y", length=0)
    return figure


def show_chomsky(table: pd.DataFrame) -> pd.DataFrame:
    headings = {
        "log10_sentence": "log10 p",
        "log10_reversal": "reversed",
        "log10_ratio": "log10 ratio",
    }
    return table.rename(columns=headings)


def _times(log10_ratio: float) -> str:
    if abs(log10_ratio) > 9:
        return f"10^{number(log10_ratio, 0)}"
    return f"{float(f'{10**log10_ratio:.2g}'):,.10g}"


def section(tables: Tables) -> Section:
    table, runs = tables["chomsky"], tables["chomsky_runs"]
    findings = []
    for corpus, rows in table.groupby("corpus", sort=False):
        row = rows[rows["model"] == _AGGREGATE].iloc[0]
        ratios = runs.loc[(runs["corpus"] == corpus) & (runs["model"] == _AGGREGATE), "log10_ratio"]
        findings.append(
            f"On {named(corpus)}, the aggregate bigram prefers the sentence in "
            f"{(ratios > 0).sum()} of "
            f"{len(ratios)} runs of EM. The ratio's geometric mean is "
            f"{_times(row['log10_ratio'])}, and the runs go from "
            f"{_times(row['lowest'])} to {_times(row['highest'])}."
        )
        undecided = rows.loc[rows["log10_ratio"].isna(), "model"]
        if len(undecided):
            findings.append(f"Under {names(undecided)}, both sentences have probability 0.")
        smoothed = rows.loc[~rows["model"].isin([_AGGREGATE, "mle"]), "log10_ratio"]
        findings.append(
            f"Smoothed bigrams find the sentence {_times(smoothed.min())} to "
            f"{_times(smoothed.max())} times as likely as its reversal."
        )
    return Section(
        "Chomsky's sentence",
        f"Can a statistical model tell “{runs['sentence'].iloc[0]}” from its reversal?",
        [Table("Bigram models. Over several runs, each value is the mean.", show_chomsky(table))],
        findings,
    )
