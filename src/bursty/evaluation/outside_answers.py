"""Predictions and sentence scores that were made elsewhere, checked row by row."""

import csv
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bursty.evaluation.answers import Answers, class_numbers
from bursty.evaluation.folds import Folds
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError, listing
from bursty.runtime.outputs import PathLike

_PROBABILITY = "p:"
# The logarithm's base is in the column's name, since a wrong guess would still look plausible.
_TO_LOG10 = {"log10_probability": 1, "ln_probability": 1 / math.log(10)}


class _Record(NamedTuple):
    place: str
    cells: dict[str, str]

    def cell(self, name: str) -> str:
        if name not in self.cells:
            raise BurstyError(f"{self.place}: has no {name!r}; it has {listing(list(self.cells))}")
        return self.cells[name].strip()

    def number(self, name: str, low: float, high: float) -> float:
        text = self.cell(name)
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise BurstyError(
                f"{self.place}: {name} is {text!r}, not a number from {low} to {high}"
            )
        return value

    def agree(self, name: str, ours: str) -> None:
        """A column that was carried along shows whether the rows have slipped against the ids."""
        if name in self.cells and self.cell(name) != ours.strip():
            raise BurstyError(
                f"{self.place}: is misaligned: its {name} is {self.cell(name)!r:.60}, but that of "
                f"{self.cell('id')} is {ours!r:.60}"
            )


def read_predictions(path: PathLike, folds: Folds, ids: Sequence[str]) -> list[Answers]:
    if folds.members.size:
        raise BurstyError(
            f"{path}: predictions from a file have one class to a document, and this corpus has "
            "several labels; give the classifier as a function instead, like mine.py:make"
        )
    tested = [np.flatnonzero(side) for side in folds.tested]
    by_fold = _aligned(path, [[ids[document] for document in side.tolist()] for side in tested])
    names = [_PROBABILITY + name for name in folds.classes]
    has_probabilities = any(name.startswith(_PROBABILITY) for name in by_fold[0][0].cells)
    answers = []
    for documents, records in zip(tested, by_fold, strict=True):
        labels, predicted = folds.labels[documents], np.empty(len(records), np.int64)
        probabilities = np.empty((len(records), len(names) if has_probabilities else 0))
        for row, record in enumerate(records):
            record.agree("label", folds.classes[labels[row]])
            answer = record.cell("predicted")
            try:
                (predicted[row],) = class_numbers([answer], folds.classes)
            except BurstyError as error:
                raise BurstyError(f"{record.place}: {error}") from None
            if has_probabilities:
                probabilities[row] = [record.number(name, 0, 1) for name in names]
                if abs((total := probabilities[row].sum()) - 1) > 0.01:
                    raise BurstyError(f"{record.place}: the probabilities sum to {total:g}, not 1")
        with np.errstate(divide="ignore"):
            scores = np.log(probabilities)
        answers.append(Answers(labels, predicted, scores, np.empty((0, len(records)), np.int32)))
    return answers


def read_sentence_scores(path: PathLike, ids: Sequence[str], sentences: Sequence[str]) -> Array:
    """The log10 probability of each sentence, its end included."""
    (records,) = _aligned(path, [ids])
    given = [name for name in _TO_LOG10 if name in records[0].cells]
    if len(given) != 1:
        raise BurstyError(f"{path}: needs one of the columns {' or '.join(_TO_LOG10)}")
    for record, sentence in zip(records, sentences, strict=True):
        record.agree("text", sentence)
        record.agree("tokens", str(sentence.count(" ") + 2))
    (column,) = given
    return np.array([each.number(column, -math.inf, 0) * _TO_LOG10[column] for each in records])


def _aligned(path: PathLike, ids: Sequence[Sequence[str]]) -> list[list[_Record]]:
    """For each fold, exactly one record for each of its ids, in their order."""
    slots: dict[tuple[str, str], _Record | None] = {
        (str(fold), name): None for fold, names in enumerate(ids) for name in names
    }
    for record in _records(Path(path)):
        fold = record.cell("fold") if len(ids) > 1 or "fold" in record.cells else "0"
        key = fold, record.cell("id")
        if key not in slots:
            raise BurstyError(
                f"{record.place}: {key[1]!r} is not tested{_in_fold(fold, ids)}; the file was made "
                "for other data or splits, or holds training rows"
            )
        if earlier := slots[key]:
            raise BurstyError(f"{record.place}: {key[1]} is repeated from {earlier.place}")
        slots[key] = record
    if missing := [key for key, record in slots.items() if record is None]:
        fold, name = missing[0]
        raise BurstyError(
            f"{path}: {len(missing)} of the {len(slots)} test rows are missing, such as "
            f"{name}{_in_fold(fold, ids)}"
        )
    records = filter(None, slots.values())
    return [[next(records) for _ in names] for names in ids]


def _in_fold(fold: str, ids: Sequence[object]) -> str:
    return f" in fold {fold}" if len(ids) > 1 or fold != "0" else ""


def _records(path: Path) -> Iterator[_Record]:
    if path.suffix not in (".csv", ".tsv", ".jsonl"):
        raise BurstyError(f"{path}: give a file that ends in .csv, .tsv or .jsonl")
    csv.field_size_limit(2**31 - 1)
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            if path.suffix == ".jsonl":
                for number, line in enumerate(lines, 1):
                    if line.strip():
                        yield _json_record(f"{path}:{number}", line)
                return
            rows = csv.reader(lines, delimiter="," if path.suffix == ".csv" else "\t")
            header = next(rows, [])
            for row in filter(None, rows):
                place = f"{path}:{rows.line_num}"
                if len(row) != len(header) or len(set(header)) < len(header):
                    raise BurstyError(f"{place}: needs one cell under each different heading")
                yield _Record(place, dict(zip(header, row, strict=True)))
    except (UnicodeDecodeError, csv.Error) as error:
        raise BurstyError(f"{path}: is not a table in UTF-8 ({error})") from None


def _json_record(place: str, line: str) -> _Record:
    try:
        return _Record(place, {name: str(value) for name, value in json.loads(line).items()})
    except (ValueError, AttributeError):
        raise BurstyError(f"{place}: is not a JSON object") from None
