"""Accuracy against a parameter, or against the amount of training data."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables, listing
from bursty.report.curves import spelt, sweep_figure
from bursty.report.layout import named
from bursty.report.typeset import number
from bursty.studies.rows import SIZE


def draw_sweep(table: pd.DataFrame) -> Figure:
    return sweep_figure(
        table,
        "model",
        ("accuracy", "Accuracy (share of documents)"),
        ("train_documents", "Training documents"),
    )


def show_sweep(table: pd.DataFrame) -> pd.DataFrame:
    shown = table[["corpus", "model", "parameter", "value", "accuracy", "low", "high"]]
    return shown.assign(value=shown["value"].map(spelt))


def section(tables: Tables) -> Section:
    table = tables["sweep"]
    return Section(
        "Sweeps",
        "How does accuracy change with the amount of training data, or with a parameter?",
        [Table("Accuracy at each point, with its 95% interval", show_sweep(table), folded=True)],
        list(_findings(table)),
    )


def _findings(table: pd.DataFrame) -> Iterator[str]:
    for corpus, rows in table[table["parameter"] == SIZE].groupby("corpus", sort=False):
        sizes = rows["train_documents"]
        ends = []
        for size in sorted({sizes.min(), sizes.max()}):
            best = rows.loc[rows.loc[sizes == size, "accuracy"].idxmax()]
            ends.append(f"{number(best['accuracy'])} ({named(best['model'])}) with {size:,.0f}")
        yield f"On {named(corpus)}, the best accuracy is {listing(ends)} training documents."
    others = table[table["parameter"] != SIZE]
    for (name, model, parameter), rows in others.groupby(
        ["corpus", "model", "parameter"], sort=False
    ):
        worst, best = rows.sort_values("accuracy", kind="stable").iloc[[0, -1]].to_dict("records")
        yield (
            f"On {named(name)}, the accuracy of {named(model)} runs from "
            f"{number(worst['accuracy'])} at "
            f"{parameter} {spelt(worst['value'])} to {number(best['accuracy'])} at "
            f"{spelt(best['value'])}."
        )
    if len(others):
        yield "These are test accuracies: a value that is chosen by them needs a new test set."
