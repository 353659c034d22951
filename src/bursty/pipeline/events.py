"""What a running workflow tells its launcher: one JSON object to a line of standard output."""

import json
import os
from typing import Any

LAUNCHER = "BURSTY_LAUNCHER"
"""The environment variable that holds the launcher's process id. Jobs inherit it."""
_MARK = b"bursty-event "


def launched() -> bool:
    return LAUNCHER in os.environ


def send(kind: str, **fields: Any) -> None:
    if launched():
        # One write, on a line of its own, since jobs share the pipe.
        os.write(1, b"\n" + _MARK + json.dumps({"kind": kind, **fields}).encode() + b"\n")


def received(line: bytes) -> dict[str, Any] | None:
    """The event on a line, or None for other output."""
    return json.loads(line.removeprefix(_MARK)) if line.startswith(_MARK) else None
