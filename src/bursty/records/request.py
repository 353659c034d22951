"""What the caller asked of a reader, and the one place where labels are cleaned and checked."""

import logging
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from bursty.runtime.errors import BurstyError

log = logging.getLogger("bursty")


class Request(NamedTuple):
    encoding: str = "utf-8"
    text_column: str | None = None
    label_column: str | None = None
    needs_labels: bool = False

    @property
    def names_columns(self) -> bool:
        return self.text_column is not None or self.label_column is not None

    def label(self, written: str, place: str) -> str | None:
        """A label as it was written, but for outer spaces and its Unicode form."""
        label = unicodedata.normalize("NFC", written.strip())
        if not label and self.needs_labels:
            raise BurstyError(f"{place} has no label; give it one, or remove it")
        return label or None


def listing(items: Sequence[object], most: int = 8) -> str:
    """A few of `items`, quoted and shortened, for a message."""
    shown = [
        repr(item if len(str(item)) <= 60 else f"{str(item)[:57]}...") for item in items[:most]
    ]
    return ", ".join(shown) + (f" and {len(items) - most} more" if len(items) > most else "")
