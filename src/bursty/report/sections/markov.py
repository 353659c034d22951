"""Markov's chain of vowels and consonants."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables
from bursty.report.style import BLUE, GREY, legend, panels
from bursty.report.typeset import number

_CONTEXTS = {
    "p_vowel": "any letter",
    "p_vowel_after_vowel": "a vowel",
    "p_vowel_after_consonant": "a consonant",
}


def draw_markov(table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(height=1.9)
    rows = table.set_index("statistic").loc[list(_CONTEXTS)]
    places = np.arange(len(rows))
    for shift, column, colour in ((-0.2, "published", GREY), (0.2, "measured", BLUE)):
        bars = axes.bar(places + shift, rows[column], 0.38, color=colour, label=column)
        axes.bar_label(bars, fmt="%.2f", padding=1, fontsize=7)
    axes.set_xticks(places, _CONTEXTS.values())
    axes.set(xlabel="Preceding letter", ylabel="Probability of a vowel", ylim=(0, 0.8))
    axes.grid(visible=False, axis="x")
    legend(figure)
    return figure


def show_markov(table: pd.DataFrame) -> pd.DataFrame:
    def name(statistic: str) -> str:
        words = statistic.removeprefix("p_").replace("_after_", " | ").replace("_", " ")
        return f"P({words})" if statistic.startswith("p_") else words

    def shown(column: str, decimals: int) -> list[str]:
        return [number(value, 0 if value > 1 else decimals) for value in table[column]]

    names = table["statistic"].map(name)
    return pd.DataFrame(
        {"statistic": names, "published": shown("published", 2), "measured": shown("measured", 3)}
    )


def section(tables: Tables) -> Section:
    table = tables["markov"]
    measured = dict(zip(table["statistic"], table["measured"], strict=True))
    counts = table[~table["statistic"].str.startswith("p_")]
    letters = measured["vowels"] + measured["consonants"]
    independent = measured["p_vowel"] ** 2 * (letters - 1)
    return Section(
        "Markov's chain of letters",
        "Does a letter of Eugene Onegin depend on the one before it, as Markov counted in 1913?",
        [Table(f"The first {number(letters, 0)} letters of the poem.", show_markov(table))],
        [
            f"Independent letters would give {number(independent, 0)} pairs of vowels; the poem "
            f"has {number(measured['vowel_pairs'], 0)}.",
            "No count differs from Markov's by more than "
            f"{number((counts['measured'] - counts['published']).abs().max(), 0)}, although this "
            "edition has modern spelling.",
        ],
    )
