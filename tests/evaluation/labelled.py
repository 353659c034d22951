"""Folds of small corpora, made as the workflow makes them."""

from bursty.evaluation.metadata import tokenize_corpus
from bursty.evaluation.splits import RandomSplits, make_folds
from bursty.records.document import Document

TEN_SPLITS = RandomSplits(10, 0.2, 0)


def documents(*rows):
    """From (label, text) or (label, text, split)."""
    return [
        Document(text, label, f"data.csv:{number}", split=split[0] if split else None)
        for number, (label, text, *split) in enumerate(rows, 2)
    ]


def folds_of(corpus, random=TEN_SPLITS, groups=(), **columns):
    store, metadata = tokenize_corpus(corpus, "words")
    columns = {"min_count": 1, "min_length": 1, "stop_words": None} | columns
    return make_folds(store, metadata._replace(groups=groups), random, **columns), store
