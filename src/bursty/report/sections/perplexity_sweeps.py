"""Perplexity against a parameter, or against the amount of training text."""

import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables
from bursty.report.curves import spelt, sweep_figure
from bursty.report.layout import named
from bursty.report.typeset import number


def draw_perplexity_sweep(table: pd.DataFrame) -> Figure:
    return sweep_figure(
        table,
        "method",
        ("perplexity", "Perplexity (per token)"),
        ("train_tokens", "Training text (tokens)"),
    )


def show_perplexity_sweep(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns="train_tokens").assign(value=table["value"].map(spelt))


def section(tables: Tables) -> Section:
    table = tables["perplexity_sweep"]
    lowest = table.groupby(["corpus", "parameter"], sort=False)["perplexity"].idxmin()
    return Section(
        "Sweeps of language models",
        "How does perplexity change with the amount of training text, or with a parameter?",
        [Table("Test perplexity at each point", show_perplexity_sweep(table), folded=True)],
        [
            f"On {named(row['corpus'])}, the lowest test perplexity over {row['parameter']} is "
            f"{number(row['perplexity'])}, by {named(row['method'])} at {spelt(row['value'])}."
            for row in table.loc[lowest].to_dict("records")
        ],
    )
