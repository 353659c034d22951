"""What the results were measured on."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from bursty.evaluation.replication import NOT_RUN
from bursty.report.blocks import Number, Section, Table, Tables
from bursty.report.layout import named
from bursty.report.macros import cell_numbers

_HEADINGS = {
    "corpus": "corpus",
    "documents": "documents",
    "classes": "classes",
    "smallest_class": "smallest class",
    "largest_class": "largest class",
    "tokens": "words",
    "median_length": "median length",
    "vocabulary": "vocabulary",
}


def show_corpora(table: pd.DataFrame) -> pd.DataFrame:
    shown = table[list(_HEADINGS)].rename(columns=_HEADINGS).round()
    return shown.dropna(axis="columns", how="all").assign(status=table["status"])


def numbers(tables: Tables) -> Iterator[Number]:
    measures = {name: name for name in ("documents", "classes", "tokens", "vocabulary")}
    return cell_numbers(tables["corpora"], ["corpus"], measures, 0)


def unknown_words(corpus: Mapping[Any, Any]) -> str:
    """It counts every <unk>, whether the corpus came with it, as PTB does, or not."""
    return (
        f"All methods share one vocabulary of {corpus['vocabulary']:,.0f} words; "
        f"{corpus['unknown_rate']:.1%} of the test tokens are unknown words."
    )


def section(tables: Tables) -> Section:
    table = tables["corpora"]
    findings = []
    for row in table.to_dict("records"):
        note = row["note"].rstrip(".")
        if row["status"] == NOT_RUN:
            findings.append(f"{named(row['corpus'])} was not run: {note}.")
        elif note:
            if row["duplicates"] > 0:
                note += f"; {row['duplicates']:,.0f} documents repeat the words of another"
            unknown = f" {unknown_words(row)}" if pd.notna(row["unknown_rate"]) else ""
            findings.append(f"{named(row['corpus'])}: {note}.{unknown}")
    shown = show_corpora(table)
    units = "Class sizes are in documents, and lengths" if "classes" in shown else "Lengths are"
    caption = f"{units} in words."
    if (table["task"] == "language-model").any():
        caption += " Where one text was cut up for testing, each run of lines is a document."
    return Section(
        "Corpora",
        "What text do the results rest on?",
        [Table(caption, shown)],
        findings,
    )
