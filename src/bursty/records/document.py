"""What every reader yields."""

from typing import NamedTuple


class Document(NamedTuple):
    """A file, a table row or a JSONL record; or, of a long file, a run of whole lines."""

    text: str
    """Decoded, with LF as the only line end."""
    label: str | None = None
    name: str = ""
    """Where it came from, for messages and listings: `a/b.txt`, `data.csv:12`."""
    continues: bool = False
    """True if the next item is more of this same document."""
    split: str | None = None
    """`train`, `valid` or `test`, where the corpus comes with a split."""
    record: str | None = None
    """For JSONL, the line as it was read, so that a filter can pass it on unchanged."""
