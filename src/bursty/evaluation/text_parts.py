"""Dividing running text into training, validation and test parts."""

import logging
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from bursty.evaluation.metadata import Metadata
from bursty.runtime.errors import BurstyError
from bursty.text.copies import first_copies
from bursty.text.store import TokenStore

PARTS = ("train", "valid", "test")
_PURPOSES = {"valid": "tuning", "test": "testing"}
_PERIOD = 10
# With fewer documents than this, a tenth of them is no fair sample, so they are cut into runs.
_ENOUGH_DOCUMENTS = 30
_RUNS = 100

log = logging.getLogger("bursty")


def divide(store: TokenStore, metadata: Metadata) -> dict[str, TokenStore]:
    """The three parts. One that the corpus does not come with is taken from `train`.

    Of every ten documents the last two are held out, as in the protocol for the Brown corpus.
    """
    parts, name = np.array(metadata.splits), metadata.names[0]
    divided = {part: store.select(parts == part) for part in PARTS}
    missing = [part for part in PARTS[1:] if part not in parts]
    for earlier, later in combinations([part for part in PARTS if part not in missing], 2):
        if _repeats(divided[earlier], divided[later]):
            raise BurstyError(
                f"{metadata.names[metadata.splits.index(later)]}: the {later} text repeats the "
                f"{earlier} text, which would reward memorising; give other text, or leave it "
                "out to have some held out"
            )
    if "test" not in missing:
        _note_seen_sentences(divided["train"], divided["test"])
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
        log.info(
            "of every %d %s, one is held out for %s",
            *(period, unit, " and one for ".join(_PURPOSES[part] for part in missing)),
        )
    for part, text in divided.items():
        if not len(text.tokens):
            raise BurstyError(f"{name}: the {part} text has no words; check it and the tokenizer")
    return divided


def _repeats(first: TokenStore, second: TokenStore) -> bool:
    """Whether one text is a stretch of the other, or its sentences in another order."""
    short, long = sorted((first, second), key=lambda text: len(text.tokens))
    if len(short.tokens) == len(long.tokens) > 0:
        return _sentences(short) == _sentences(long)
    return len(short.tokens) > 0 and short.tokens.tobytes() in long.tokens.tobytes()


def _note_seen_sentences(train: TokenStore, test: TokenStore) -> None:
    tested = Counter(_sentences(test))
    trained = (train.tokens[start:end].tobytes() for start, end in pairwise(train.sentences))
    if seen := sum(tested.pop(sentence, 0) for sentence in trained):
        log.warning(
            "%d of the %d test sentences are also in the training text; they are tested as given",
            *(seen, len(test.sentences) - 1),
        )


def _sentences(text: TokenStore) -> list[bytes]:
    return sorted(text.tokens[start:end].tobytes() for start, end in pairwise(text.sentences))


def _in_runs(text: TokenStore) -> TokenStore:
    """The same text, its documents cut into runs of consecutive sentences."""
    cuts = np.linspace(0, len(text.sentences) - 1, _RUNS + 1).round().astype(int)
    return replace(text, documents=np.union1d(text.documents, text.sentences[cuts]))
