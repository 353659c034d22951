"""Stated values, each beside what was measured. Only published ones count as replications."""

from collections.abc import Iterator

import pandas as pd

from bursty.evaluation.replication import (
    AGREES,
    COMPARISON,
    DIFFERS,
    NOT_RUN,
    OWN,
    PUBLISHED,
    REGRESSION,
)
from bursty.report.blocks import Section, Table, Tables, listing, names
from bursty.report.sections.classification import fair_baseline
from bursty.report.typeset import number

# Each kind's caption, and its heading for the stated value.
_KINDS = {
    OWN: ("Claims stated for this study", "expected"),
    PUBLISHED: ("Published claims", "published"),
    COMPARISON: ("Comparisons: the corpus or the model differs, so there is no verdict", "beside"),
    REGRESSION: ("Regression checks: these values are not published", "expected"),
}
_MOST_SPELT_OUT = 4


def _by_kind(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A claim of no stated kind does not pass for a published one."""
    kinds = table.get("kind", pd.Series(OWN, table.index))
    return {kind: table[kinds == kind] for kind in _KINDS if (kinds == kind).any()}


def has_published(tables: Tables) -> bool:
    return "replication" in tables and PUBLISHED in _by_kind(tables["replication"])


def _shown(rows: pd.DataFrame, stated: str = "expected") -> pd.DataFrame:
    decimals = list(map(_decimals, rows["published"], rows["tolerance"]))
    return rows[["status", "claim"]].assign(
        **{stated: list(map(number, rows["published"], decimals))},
        measured=list(map(number, rows["measured"], decimals)),
        tolerance=rows["tolerance"].map("{:g}".format, na_action="ignore"),
    )


def _decimals(stated: float, tolerance: float) -> int:
    if tolerance >= 1:
        return 0
    if abs(stated) >= 10:
        return 1 if tolerance >= 0.05 else 2
    return 4 if 0 < tolerance < 0.005 else 3


def show_replication(table: pd.DataFrame) -> pd.DataFrame:
    parts = [_shown(rows).assign(kind=kind) for kind, rows in _by_kind(table).items()]
    return pd.concat(parts).set_index("kind").reset_index()


def _spelt_out(rows: pd.DataFrame, stated: str) -> Iterator[str]:
    """A sentence for the claims whose names start alike, with their values."""
    starts = rows["claim"].str.replace(r"[^:,]*$", "", regex=True)
    for start, alike in _shown(rows).groupby(starts, sort=False):
        if len(alike) > _MOST_SPELT_OUT and start:
            yield f"{start} {len(alike)} figures."
            continue
        ends = [claim.removeprefix(start).strip() for claim in alike["claim"]]
        values = zip(ends, alike["measured"], alike["expected"], strict=True)
        if len(alike) > 1 and alike["expected"].nunique() == 1:
            each = listing(f"{name} {measured}" for name, measured, _ in values)
            yield f"{start} {each} ({stated}: {alike['expected'].iloc[0]}).".strip()
        else:
            each = listing(f"{name} {measured} ({stated}: {own})" for name, measured, own in values)
            yield f"{start} {each}.".strip()


def _published(rows: pd.DataFrame, tables: Tables) -> Iterator[str]:
    agreeing = rows[rows["status"] == AGREES]
    if len(agreeing):
        yield "Replicated: " + " ".join(_spelt_out(agreeing, "published"))
    for note, alike in rows[rows["status"] == DIFFERS].groupby("note", sort=False):
        yield f"Did not replicate: {' '.join(_spelt_out(alike, 'claimed'))} {note}".strip()
    if "accuracy" in tables:
        accuracy = tables["accuracy"]
        yield from fair_baseline(accuracy[accuracy["corpus"].isin(agreeing["corpus"])])
    if len(absent := rows[rows["status"] == NOT_RUN]):
        yield (
            f"Not run: {len(absent)} of the published claims, on "
            f"{names(absent['corpus'].unique())}. The notes under Verdicts say why."
        )


def _checks(rows: pd.DataFrame, what: str) -> str:
    failed, absent = (rows[rows["status"] == status] for status in (DIFFERS, NOT_RUN))
    sentences = [f"{what} that hold: {(rows['status'] == AGREES).sum()} of {len(rows)}."]
    if len(failed):
        sentences += ["Failed:", *_spelt_out(failed, "expected")]
    if len(absent):
        sentences.append(f"Not run: {len(absent)}.")
    return " ".join(sentences)


def section(tables: Tables) -> Section:
    table = tables["replication"]
    kinds = _by_kind(table)
    findings = [_checks(kinds[OWN], "Stated claims")] if OWN in kinds else []
    if PUBLISHED in kinds:
        findings += _published(kinds[PUBLISHED], tables)
    failures = []
    if REGRESSION in kinds and (kinds[REGRESSION]["status"] == DIFFERS).any():
        failures.append(_checks(kinds[REGRESSION], "Regression checks"))

    notes = pd.concat(kinds.values())["note"].unique()
    numbers = {note: n for n, note in enumerate(filter(None, notes), 1)}
    shown = []
    for kind, rows in kinds.items():
        caption, stated = _KINDS[kind]
        listed = _shown(rows, stated).assign(note=rows["note"].map(numbers))
        if kind == COMPARISON:
            listed = listed.drop(columns=["tolerance", "status"])
        folded = kind in (COMPARISON, REGRESSION)
        shown.append(Table(caption, listed.dropna(axis="columns", how="all"), folded))
    if numbers:
        shown.append(Table("Notes", pd.DataFrame({"note": numbers.values(), "says": [*numbers]})))
    question = "published results replicate" if PUBLISHED in kinds else "stated claims hold"
    return Section("Verdicts", f"Do the {question}?", shown, findings, failures)
