"""What a classifier said of each test document, kept so that statistics need no refit."""

from collections.abc import Sequence
from typing import NamedTuple

from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.outputs import PathLike

LENGTHS = (1, 2, 4, 8, 16, 32, 64, 128)
_KIND = "answers"


class Answers(NamedTuple):
    """Those of one fold."""

    labels: Array
    log_probabilities: Array
    """[documents, classes]"""
    by_length: Array
    """[LENGTHS, documents]: the class chosen from a document's first words alone."""

    @property
    def predicted(self) -> Array:
        return self.log_probabilities.argmax(axis=1)  # type: ignore[no-any-return]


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
