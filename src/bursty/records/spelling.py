"""Values as JSON, and as the cells of a CSV or TSV file."""

import base64
import csv
import json
import math
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any

from bursty.records.cells import spreadsheet_text


def to_json(value: Any) -> str:
    """JSON has no NaN, which becomes null, and no infinity, date or bytes, which become strings."""
    try:
        return _ENCODER.encode(value)
    except ValueError:
        return _ENCODER.encode(_finite(value))


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def _spelt(value: Any) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_spelt)


def as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else repr(value)
    return to_json(value) if isinstance(value, bool | list | tuple | dict) else _spelt(value)


def delimited_lines(rows: Iterable[Iterable[Any]], separator: str) -> str:
    lines: list[str] = []
    # With LF for its line end, `csv` may leave a CR in a cell unquoted.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=separator).writerows(rows)
    return "".join(f"{line[:-2]}\n" for line in lines)


def as_cell(value: Any) -> Any:
    if type(value) is int or (type(value) is float and value == value):
        return value
    return spreadsheet_text(as_text(value) or "")
