"""The published claims, each beside what was measured."""

import re
from collections import defaultdict

import pandas as pd

from bursty.evaluation.replication import AGREES, DIFFERS, NOT_RUN
from bursty.report.blocks import Section, Table, Tables, listing
from bursty.report.sections.classification import fair_baseline
from bursty.report.typeset import number


def show_replication(table: pd.DataFrame) -> pd.DataFrame:
    shown = table[["status", "claim"]].copy()
    for column in ("published", "measured"):
        shown[column] = list(map(number, table[column], map(_decimals, table["tolerance"])))
    return shown.assign(tolerance=table["tolerance"].map("{:g}".format), checked=table["checked"])


def _decimals(tolerance: float) -> int:
    return 0 if tolerance >= 1 else 4 if 0 < tolerance < 0.005 else 3


def _differences(rows: pd.DataFrame) -> str:
    """The claims with their values; what their names share is said once."""
    by_start = defaultdict(list)
    for row in rows.to_dict("records"):
        start = re.sub(r"[^:,]*$", "", row["claim"])
        rest = row["claim"].removeprefix(start)
        by_start[start].append(f"{rest} ({row['measured']} against {row['published']})")
    return ". ".join(start + ";".join(rests) for start, rests in by_start.items())


def section(tables: Tables) -> Section:
    table = tables["replication"]
    shown = show_replication(table)
    counts = table["status"].value_counts()
    findings = [
        f"Of {len(table)} claims, {counts.get(AGREES, 0)} agree with the measurement, "
        f"{counts.get(DIFFERS, 0)} differ and {counts.get(NOT_RUN, 0)} were not run."
    ]
    for note, rows in shown[table["status"] == DIFFERS].groupby(table["note"], sort=False):
        findings.append(
            f"Did not replicate (measured against published). {_differences(rows)}. {note}"
        )
    for note, rows in table[table["status"] == NOT_RUN].groupby("note", sort=False):
        corpora = listing(rows["corpus"].unique())
        findings.append(f"Not run, on {corpora}: {str(note).rstrip('.')}.")
    if "accuracy" in tables:
        accuracy = tables["accuracy"]
        replicated = table.loc[table["checked"], "corpus"]
        findings += fair_baseline(accuracy[accuracy["corpus"].isin(replicated)])

    numbers = {note: n for n, note in enumerate(filter(None, table["note"].unique()), 1)}
    shown["note"] = [str(numbers.get(note, "")) for note in table["note"]]
    return Section(
        "Verdicts",
        "Do the published results replicate?",
        [
            Table(
                "Published beside measured. A checked claim must agree for a run to pass.", shown
            ),
            Table("Notes", pd.DataFrame({"note": numbers.values(), "says": numbers.keys()})),
        ],
        findings,
    )
