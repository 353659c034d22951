"""What a classifier said of each test document, kept so that statistics need no refit."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError, listing
from bursty.runtime.outputs import PathLike

LENGTHS = (1, 2, 4, 8, 16, 32, 64, 128)
_KIND = "answers"


class Answers(NamedTuple):
    """Those of one fold. Classes are given by their numbers.

    With several labels to a document, `labels` and `predicted` are masks of [documents, labels],
    and the rest is empty.
    """

    labels: Array
    predicted: Array
    log_probabilities: Array
    """[documents, classes]; without columns if the classifier gives no probabilities."""
    by_length: Array
    """[LENGTHS, documents]: the class chosen from a document's first words alone, if asked."""


def class_numbers(names: Iterable[object], classes: Sequence[str]) -> Array:
    numbers = {name: number for number, name in enumerate(classes)}
    try:
        return np.array([numbers[str(name)] for name in names], np.int64)
    except KeyError as error:
        raise BurstyError(
            f"the answer {error} is not a class; the classes are {listing(classes)}"
        ) from None


def save_answers(path: PathLike, folds: Sequence[Answers]) -> None:
    arrays = {
        f"{name}{number}": array
        for number, answers in enumerate(folds)
        for name, array in answers._asdict().items()
    }
    storage.save(path, _KIND, {"folds": len(folds)}, arrays)


def load_answers(path: PathLike) -> list[Answers]:
    _, settings, arrays = storage.load(path, _KIND)
    return [
        Answers(*(arrays[f"{name}{number}"] for name in Answers._fields))
        for number in range(settings["folds"])
    ]
