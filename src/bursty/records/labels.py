"""The one place where labels are cleaned and checked."""

import re
from collections import Counter
from collections.abc import Sequence

from bursty.records.cells import plain_name
from bursty.records.document import Document, Reading
from bursty.runtime.errors import BurstyError, listing, log
from bursty.runtime.normalization import normalized

_SURROGATE = re.compile("[\ud800-\udfff]")
_LISTED = 30


def clean_label(written: Sequence[str], place: str, reading: Reading) -> str | None:
    """The one label among `written`, without outer spaces or fastText's mark, in NFC."""
    cleaned = (normalized(each.strip(), place=place).removeprefix("__label__") for each in written)
    labels = list(dict.fromkeys(filter(None, cleaned)))
    if any(map(_SURROGATE.search, labels)):
        raise BurstyError(f"{place} has half a surrogate pair in its label; correct the escape")
    if reading.needs_labels and not labels:
        raise BurstyError(f"{place} has no label; give it one, or remove it")
    if reading.needs_labels and len(labels) > 1:
        raise BurstyError(
            f"{place} has the labels {listing(labels)}; a document has one class, so keep one"
        )
    return labels[0] if len(labels) == 1 else None


def note_classes(documents: Sequence[Document], name: str) -> None:
    """List the classes to be learnt, so that a wrong column or a stray row shows."""
    sizes = Counter(str(document.label) for document in documents)
    if len(sizes) < 2:
        raise BurstyError(
            f"{name}: has only one class, {listing(list(sizes))}; a classifier needs two or more. "
            "Check the labels, and which column they are taken from"
        )
    shown = [f"{label!r:.60} {size}" for label, size in sizes.most_common(_LISTED)]
    more = f", and {len(sizes) - _LISTED} no larger" if len(sizes) > _LISTED else ""
    log.info("%s: %d classes: %s%s", name, len(sizes), ", ".join(shown), more)
    if lone := [each for each in documents if sizes[str(each.label)] == 1]:
        log.warning(
            "%s: warning: a class has a single document: %s; check that it is no stray row",
            *(lone[0].name, listing([each.label for each in lone])),
        )


def note_alike_labels(documents: Sequence[Document], name: str) -> None:
    spellings: dict[str, list[str]] = {}
    for label in sorted({str(document.label) for document in documents}):
        loose = plain_name(normalized(label, "NFKC", name)).rstrip(".")
        spellings.setdefault(loose, []).append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            log.warning(
                "%s: the labels %s are separate classes; if they are one, spell them alike",
                *(name, listing(alike)),
            )
