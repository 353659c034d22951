"""Published claims against measured values."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from bursty.runtime.errors import BurstyError

AGREES, DIFFERS, NOT_RUN = "agrees", "differs", "not run"
_COLUMNS = ["claim", "published", "measured", "tolerance", "status", "checked", "note", "corpus"]


class Claim(NamedTuple):
    """An entry of workflow/claims.yaml, which explains the fields."""

    claim: str
    corpus: str
    table: str
    where: Mapping[str, Any]
    column: str
    published: float
    tolerance: float
    checked: bool = True
    note: str = ""
    minus: Mapping[str, Any] | None = None
    over: Mapping[str, Any] | None = None
    better: str | None = None


def replication_table(
    claims: Iterable[Claim], tables: Mapping[str, pd.DataFrame], unreachable: Mapping[str, str]
) -> pd.DataFrame:
    """`unreachable` gives the reason and the remedy for each corpus that could not be had."""
    rows = []
    for claim in claims:
        measured = None if claim.corpus in unreachable else _measure(claim, tables)
        if measured is None:
            status = NOT_RUN
            note = unreachable.get(claim.corpus, "The config leaves out what this claim needs.")
        else:
            status, note = AGREES if _agrees(claim, measured) else DIFFERS, claim.note
        values = claim.published, math.nan if measured is None else measured, claim.tolerance
        rows.append((claim.claim, *values, status, claim.checked, note, claim.corpus))
    return pd.DataFrame(rows, columns=_COLUMNS)


def check_replication(
    table: pd.DataFrame, required: Collection[str], unreachable: Mapping[str, str]
) -> None:
    """Only a corpus that is not `required` may be missing, and no checked claim may differ."""
    faults = [f"{name} is missing: {why}" for name, why in unreachable.items() if name in required]
    for row in table.to_dict("records"):
        if row["checked"] and row["status"] == DIFFERS:
            faults.append(
                "{claim}: measured {measured}, not {published} ± {tolerance}".format_map(row)
            )
        elif row["checked"] and row["status"] == NOT_RUN and row["corpus"] not in unreachable:
            faults.append("{claim}: not run. {note}".format_map(row))
    if faults:
        raise BurstyError("the replication failed:\n  " + "\n  ".join(faults))


def _measure(claim: Claim, tables: Mapping[str, pd.DataFrame]) -> float | None:
    if claim.table not in tables:
        return None
    value = _cell(claim, tables[claim.table], claim.where)
    changes = claim.minus or claim.over
    if value is None or changes is None:
        return value
    other = _cell(claim, tables[claim.table], {**claim.where, **changes})
    if other is None:
        return None
    return value - other if claim.minus else value / other


def _cell(claim: Claim, table: pd.DataFrame, where: Mapping[str, Any]) -> float | None:
    if "corpus" in table:
        where = {"corpus": claim.corpus, **where}
    for column, value in where.items():
        table = table[table[column] == value]
    if len(table) > 1:
        raise BurstyError(
            f"claims.yaml: '{claim.claim}' matches {len(table)} rows of {claim.table}"
        )
    return float(table[claim.column].iloc[0]) if len(table) else None


def _agrees(claim: Claim, measured: float) -> bool:
    # Rounded, so that a difference of exactly the tolerance is within it.
    excess = round(measured - claim.published, 12)
    low_enough = excess <= claim.tolerance or claim.better == "higher"
    high_enough = excess >= -claim.tolerance or claim.better == "lower"
    return low_enough and high_enough
