"""Dividing running text into training, validation and test parts with one vocabulary."""

import logging
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bursty.arrays import Array
from bursty.errors import BurstyError
from bursty.evaluation.splits import first_copies
from bursty.text.store import TokenStore
from bursty.text.vocabulary import Vocabulary

PARTS = ("train", "valid", "test")
_PERIOD = 10
# With fewer documents than this, a tenth of them is no fair sample, so they are cut into runs.
_ENOUGH_DOCUMENTS = 30
_RUNS = 100


def divide(store: TokenStore, parts: Array, name: str) -> dict[str, TokenStore]:
    """The three parts, given each document's; one that has no document is taken from `train`.

    Of every ten documents the last two are held out, as in the protocol for the Brown corpus.
    """
    divided = {part: store.select(parts == part) for part in PARTS}
    missing = [part for part in PARTS[1:] if part not in parts]
    if missing:
        text = divided["train"].select(np.diff(divided["train"].documents) > 0)
        unit = "documents"
        if text.n_documents < _ENOUGH_DOCUMENTS:
            text, unit = _in_runs(text), "runs of lines"
        contents = (text.tokens[start:end].tobytes() for start, end in pairwise(text.documents))
        distinct, numbers = np.unique(first_copies(contents), return_inverse=True)
        if len(distinct) <= len(missing):
            raise BurstyError(
                f"{name}: has {len(distinct)} different lines, too few to hold some out; put one "
                "sentence on each line, or give validation and test text of their own"
            )
        period = min(_PERIOD, len(distinct))
        places = numbers % period - (period - len(missing))
        divided["train"] = text.select(places < 0)
        divided |= {part: text.select(places == place) for place, part in enumerate(missing)}
        logging.getLogger("bursty").warning(
            "one in %d of the %d %s is held out as %s text",
            *(period, text.n_documents, unit, " text, and one as ".join(missing)),
        )
    for part, text in divided.items():
        if not len(text.tokens):
            raise BurstyError(f"{name}: the {part} text has no words; check it and the tokenizer")
    return divided


def share_vocabulary(
    parts: dict[str, TokenStore], min_count: int, vocabulary: Vocabulary | None = None
) -> dict[str, TokenStore]:
    """All parts in `vocabulary`, or in the words seen `min_count` times in training."""
    if vocabulary is None:
        vocabulary = parts["train"].frequent_words(min_count)
    return {part: text.with_vocabulary(vocabulary) for part, text in parts.items()}


def _in_runs(text: TokenStore) -> TokenStore:
    """The same text, its documents cut into runs of consecutive sentences."""
    cuts = np.linspace(0, len(text.sentences) - 1, _RUNS + 1).round().astype(int)
    return replace(text, documents=np.union1d(text.documents, text.sentences[cuts]))
