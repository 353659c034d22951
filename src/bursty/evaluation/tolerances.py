"""Whether a table is the same as its reference copy, within stated tolerances."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Tolerances(NamedTuple):
    """An entry of workflow/tolerances.yaml, which explains the fields."""

    relative: float
    absolute: float
    columns: Mapping[str, float] = {}
    ignore: Collection[str] = ()
    rows: Mapping[str, float] = {}


def discrepancies(measured: pd.DataFrame, reference: pd.DataFrame, within: Tolerances) -> list[str]:
    """Rows are matched on their text and, where that repeats, on their order."""
    compared = [name for name in reference if name not in within.ignore]
    if absent := [name for name in compared if name not in measured]:
        return [f"has no column {name}" for name in absent]
    numbers = [name for name in compared if pd.api.types.is_numeric_dtype(reference[name])]
    texts = [name for name in compared if name not in numbers]
    found, expected = _by_key(measured, texts), _by_key(reference, texts)
    faults = [f"{_named(key)}: the row is missing" for key in expected if key not in found]
    faults += [f"{_named(key)}: the row is new" for key in found if key not in expected]
    for key in filter(found.__contains__, expected):
        faults += _row_discrepancies(key, found[key], expected[key], numbers, within)
    return faults


def _by_key(table: pd.DataFrame, texts: list[Any]) -> dict[tuple[Any, ...], Mapping[Any, Any]]:
    rows: dict[tuple[Any, ...], Mapping[Any, Any]] = {}
    seen: dict[tuple[Any, ...], int] = {}
    for row in table.to_dict("records"):
        text = tuple(row[name] for name in texts)
        seen[text] = seen.get(text, 0) + 1
        rows[(*text, seen[text])] = row
    return rows


def _row_discrepancies(
    key: tuple[Any, ...],
    found: Mapping[Any, Any],
    expected: Mapping[Any, Any],
    numbers: list[Any],
    within: Tolerances,
) -> Iterator[str]:
    relative = next((within.rows[text] for text in key if text in within.rows), within.relative)
    for name in numbers:
        absolute = within.columns.get(name, within.absolute)
        if not np.isclose(found[name], expected[name], relative, absolute, equal_nan=True):
            yield f"{_named(key)}: {name} is {found[name]}, not {expected[name]}"


def _named(key: tuple[Any, ...]) -> str:
    *text, number = key
    return ", ".join(map(str, [*text, f"row {number}"] if number > 1 or not text else text))
