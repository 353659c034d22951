"""Unseen n-grams, and the zeros they give maximum likelihood."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables
from bursty.report.layout import named
from bursty.report.style import PALETTE, legend, panels, shorten
from bursty.report.typeset import number

_SHARES = {
    "unseen": "Unseen n-grams (%)",
    "mle_zero_sentences": "Sentences with p = 0 (%)",
}


def draw_sparsity(table: pd.DataFrame) -> Figure:
    corpora = table.groupby("corpus", sort=False)
    figure, grid = panels(len(corpora) * len(_SHARES), height=2.2)
    places = iter(grid)
    for corpus, rows in corpora:
        for (column, label), axes in zip(_SHARES.items(), places, strict=False):
            marks = zip(cycle(PALETTE), cycle("osD^v"))
            for (order, line), (colour, marker) in zip(rows.groupby("order"), marks, strict=False):
                shares, name = 100 * line[column], f"order {order}"
                axes.plot(line["train_tokens"], shares, color=colour, marker=marker, label=name)
            axes.set(xscale="log", xlabel="Training tokens", ylabel=label, ylim=(-4, 104))
            axes.set_title(shorten(named(corpus)))
    legend(figure)
    return figure


def _with_all_text(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["train_tokens"] == table.groupby("corpus")["train_tokens"].transform("max")]


def show_sparsity(table: pd.DataFrame) -> pd.DataFrame:
    names = {
        "train_tokens": "training tokens",
        "unseen": "unseen n-grams",
        "mle_zero_tokens": "tokens at 0",
        "mle_zero_sentences": "sentences at 0",
        "mle_perplexity": "MLE perplexity",
    }
    return _with_all_text(table)[["corpus", "order", *names]].rename(columns=names)


def section(tables: Tables) -> Section:
    table = tables["sparsity"]
    findings = []
    for corpus, rows in _with_all_text(table).dropna(subset="unseen").groupby("corpus", sort=False):
        by_order = rows.to_dict("records")
        top = by_order[-1]
        first = next((row for row in by_order if row["mle_zero_tokens"] > 0), None)
        finding = (
            f"On {named(corpus)}, after {number(top['train_tokens'], 0)} training tokens, "
            f"{top['unseen']:.0%} of the test {top['order']}-grams are new."
        )
        if first:
            finding += (
                f" Maximum likelihood's perplexity is infinite from order {first['order']} on, "
                f"where it gives {first['mle_zero_sentences']:.0%} of the sentences probability 0."
            )
        findings.append(finding)
    caption = "Shares of the test text, after all the training text. <unk> counts as one word."
    return Section(
        "Sparsity",
        "How much of a new text has never been seen, and can maximum likelihood cope?",
        [Table(caption, show_sparsity(table))],
        findings,
    )
