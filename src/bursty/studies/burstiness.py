"""The burstiness study of one corpus."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bursty.documents.distribution import DirichletMultinomial
from bursty.documents.splitting import Strata
from bursty.evaluation.folds import Folds
from bursty.runtime.errors import BurstyError
from bursty.studies.class_perplexity import class_perplexity
from bursty.studies.word_counts import WordCounts, extremes
from bursty.text.copies import first_equal_rows
from bursty.text.store import tokenize
from bursty.text.vocabulary import FIRST_WORD


class Probe(NamedTuple):
    """A word to look at closely, in one class or (with no label) in all documents."""

    word: str
    label: str = ""


def burstiness_tables(
    corpus: str, folds: Folds, probes: Sequence[Probe], top: int, sample_length: int, seed: int
) -> dict[str, pd.DataFrame]:
    """By file name. With no `probes`, the most bursty word is taken."""
    counts, words = folds.whole()
    scopes = {"": WordCounts(counts, words)}
    for label in {probe.label for probe in probes} - {""}:
        scopes[label] = WordCounts(
            counts[folds.labels == class_number(folds.classes, label)], words
        )
    adaptation = scopes[""].adaptation()
    bursty_words = extremes(adaptation, top)
    probes = probes or [Probe(bursty_words["word"].iloc[0])]
    distributions = [_leading(scopes[label].word(word), label=label) for word, label in probes]
    sampled = probes[0].label
    tables = {
        "class_perplexity": class_perplexity(folds),
        "count_bands": scopes[""].bands(),
        "word_counts": pd.concat(distributions),
        "word_repeats": pd.DataFrame(map(_repeats, distributions)),
        "bursty_words": bursty_words,
        "urn_samples": _leading(_samples(scopes[sampled], sample_length, seed), label=sampled),
        "adaptation": adaptation,
    }
    return {name: _leading(table, corpus=corpus) for name, table in tables.items()}


def as_counted(word: str, tokenizer: str) -> str:
    """`Clinton` as the tokenizer writes it."""
    store = tokenize([word], tokenizer)
    words = [store.vocabulary.words[token] for token in store.tokens if token >= FIRST_WORD]
    if len(words) != 1:
        raise BurstyError(f"{word!r} is {len(words)} words to the tokenizer; give one")
    return str(words[0])


def one_split(
    counts: Any, words: list[str], labels: Sequence[str] | None, seed: int, only: str | None = None
) -> Folds:
    """A fifth held out, copies together, of all documents or of those with the label `only`.

    Classes may be of any size or number.
    """
    labels = labels or [""] * counts.shape[0]
    if only is not None:
        class_number(sorted(set(labels)), only)
        counts = counts[[row for row, label in enumerate(labels) if label == only]]
        labels = [only] * counts.shape[0]
    classes, numbers = np.unique(np.array(labels, object), return_inverse=True)
    originals = first_equal_rows(counts)
    if not originals.any():
        raise BurstyError(
            "has only one distinct document, and burstiness lies in how documents differ; "
            "give several, such as a folder of files or a document on each line"
        )
    generator = np.random.default_rng(seed)
    tested = Strata(np.zeros_like(numbers), originals, favour_small=True).hold_out(0.2, generator)
    kept = np.array([counts[~tested].getnnz(axis=0), counts.getnnz(axis=0)]) > 0
    return Folds(
        counts,
        words,
        numbers,
        classes.tolist(),
        tested[None],
        ~tested[None],
        kept,
        1,
        "1 random split",
    )


def class_number(classes: Sequence[str], label: str) -> int:
    if label not in classes:
        known = ", ".join(map(repr, classes[:20])) + (", ..." if len(classes) > 20 else "")
        raise BurstyError(f"no document has the label {label!r}; the labels are {known}")
    return classes.index(label)


def _repeats(distribution: pd.DataFrame) -> dict[str, object]:
    """`independent` is the square of `once`: the published reckoning of chance."""
    once, twice = distribution.iloc[1], distribution.iloc[2]
    return {
        "label": once["label"],
        "word": once["word"],
        "once": once["observed"],
        "twice": twice["observed"],
        "independent": once["observed"] ** 2,
    }


def _samples(fitted: WordCounts, length: int, seed: int) -> pd.DataFrame:
    """A document from each model's urn. The multinomial's is so full that draws never change it."""
    rows = []
    for model, alpha in fitted.models.items():
        numbers = DirichletMultinomial(alpha).sample_words(length, np.random.default_rng(seed))
        words = [fitted.words[number] for number in numbers]
        repeated = [f"{word} ×{times}" for word, times in Counter(words).most_common() if times > 1]
        rows.append((model, " ".join(words), ", ".join(repeated)))
    return pd.DataFrame(rows, columns=["model", "text", "repeated"])


def _leading(table: pd.DataFrame, **columns: str) -> pd.DataFrame:
    return table.assign(**columns)[[*columns, *table.columns]].reset_index(drop=True)
