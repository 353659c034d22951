"""Whether a table is the same as its reference copy, within stated tolerances."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

# Numbers that say which row it is, and are no measurement.
_INDICES = {"order", "fold", "run", "rank", "bin", "count", "words", "train_tokens", "value"}

_Key: TypeAlias = tuple[str, ...]
_Row: TypeAlias = Mapping[Any, Any]


class Tolerances(NamedTuple):
    """An entry of workflow/tolerances.yaml, which explains the fields."""

    relative: float
    absolute: float
    columns: Mapping[str, float] = {}
    ignore: Collection[str] = ()
    rows: Mapping[str, float] = {}


def discrepancies(measured: pd.DataFrame, reference: pd.DataFrame, within: Tolerances) -> list[str]:
    """Rows are matched on their text and indices and, where those repeat, on their order."""
    compared = [name for name in reference if name not in within.ignore]
    if absent := [name for name in compared if name not in measured]:
        return [f"has no column {name}" for name in absent]
    numbers = [
        name
        for name in compared
        if name not in _INDICES
        and all(pd.api.types.is_numeric_dtype(table[name]) for table in (measured, reference))
    ]
    keys = [name for name in compared if name not in numbers]
    found, expected = _by_key(measured, keys), _by_key(reference, keys)
    faults = [
        f"{_named(key)}: {fault}"
        for key in filter(found.__contains__, expected)
        for fault in _moved_cells(key, found[key], expected[key], numbers, within)
    ]
    faults += [f"{_named(key)}: the row is missing" for key in expected if key not in found]
    return faults + [f"{_named(key)}: the row is new" for key in found if key not in expected]


def _by_key(table: pd.DataFrame, keys: list[Any]) -> dict[_Key, _Row]:
    rows: dict[_Key, _Row] = {}
    seen: Counter[_Key] = Counter()
    for row in table.to_dict("records"):
        key = tuple(_key_part(name, row[name]) for name in keys)
        seen[key] += 1
        rows[(*key, f"row {seen[key]}") if seen[key] > 1 or not key else key] = row
    return rows


def _key_part(column: str, cell: Any) -> str:
    text = f"{cell:.10g}" if isinstance(cell, float) else str(cell)
    return f"{column} {text}" if column in _INDICES else text


def _moved_cells(
    key: _Key, found: _Row, expected: _Row, numbers: list[Any], within: Tolerances
) -> Iterator[str]:
    own = (most for name, most in within.rows.items() if any(fnmatchcase(k, name) for k in key))
    relative = next(own, within.relative)
    for name in numbers:
        absolute = within.columns.get(name, within.absolute)
        if not np.isclose(found[name], expected[name], relative, absolute, equal_nan=True):
            allowed = absolute + relative * abs(expected[name])
            margin = f" ± {allowed:.2g}" if np.isfinite(allowed) else ""
            yield f"{name} is {found[name]}, not {expected[name]}{margin}"


def _named(key: _Key) -> str:
    return ", ".join(filter(None, key))
