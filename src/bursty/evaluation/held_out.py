"""Dividing running text into training, validation and test parts with one vocabulary."""

import logging
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bursty.corpora.streams import read_text
from bursty.errors import BurstyError
from bursty.evaluation.copies import first_copies
from bursty.evaluation.headings import Headings
from bursty.outputs import PathLike
from bursty.text.store import TokenStore, tokenize

PARTS = ("train", "valid", "test")
_PERIOD = 10
# With fewer documents than this, a tenth of them is no fair sample, so they are cut into runs.
_ENOUGH_DOCUMENTS = 30
_RUNS = 100


def divide(store: TokenStore, headings: Headings) -> dict[str, TokenStore]:
    """The three parts. One that the corpus does not come with is taken from `train`.

    Of every ten documents the last two are held out, as in the protocol for the Brown corpus.
    """
    parts, name = np.array(headings.splits), headings.names[0]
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
    parts: dict[str, TokenStore], min_count: int, word_list: PathLike | None = None
) -> dict[str, TokenStore]:
    """All parts in the words of a file, or in those seen `min_count` times in training."""
    if word_list is None:
        vocabulary = parts["train"].frequent_words(min_count)
    elif min_count == 1:
        vocabulary = tokenize(read_text(word_list), parts["train"].tokenizer).vocabulary
    else:
        raise BurstyError("both a vocabulary and a min_count choose the words; give only one")
    return {part: text.with_vocabulary(vocabulary) for part, text in parts.items()}


def _in_runs(text: TokenStore) -> TokenStore:
    """The same text, its documents cut into runs of consecutive sentences."""
    cuts = np.linspace(0, len(text.sentences) - 1, _RUNS + 1).round().astype(int)
    return replace(text, documents=np.union1d(text.documents, text.sentences[cuts]))
