"""What the results were measured on."""

import pandas as pd

from bursty.evaluation.replication import NOT_RUN
from bursty.report.blocks import Section, Table, Tables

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


def section(tables: Tables) -> Section:
    table = tables["corpora"]
    findings = []
    for row in table.to_dict("records"):
        note = row["note"].rstrip(".")
        if row["status"] == NOT_RUN:
            findings.append(f"{row['corpus']} was not run: {note}.")
        elif note:
            if row["duplicates"] > 0:
                note += f"; {row['duplicates']:,.0f} documents repeat the words of another"
            if row["unknown_rate"] > 0:
                note += f"; {row['unknown_rate']:.1%} of test tokens are <unk>"
            findings.append(f"{row['corpus']}: {note}.")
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
