"""The default classifier against its rivals, on a folder of corpora.

A corpus is two files, NAME.train.* and NAME.test.*, in any format that bursty reads.
"""

import argparse
import json
import logging
import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.measure import in_turn
from benchmarks.rival_classifiers import RIVALS, FastText, spaced, word_svm
from bursty import TextClassifier
from bursty.evaluation.metrics import summarize
from bursty.records.document import Reading
from bursty.records.readers import read_documents
from bursty.studies.baselines import character_svm

# Documents times classes, beyond which a dense table of classes by features takes many gigabytes.
_MOST_FOR_DENSE = 5e6
_WITH_CHARACTERS = {"minn": 2, "maxn": 4, "dim": 16, "lr": 1.0}
_SHORT = 300
_MINORITY = 0.04


class Corpus:
    def __init__(self, train: Path) -> None:
        self.name = train.name.partition(".train.")[0]
        self.paths = train, train.with_name(train.name.replace(".train.", ".test."))

    @cached_property
    def parts(self) -> list[tuple[list[str], Any]]:
        """The texts and labels for training, then for testing."""
        reading = Reading(needs_labels=True, several_labels=True)
        parts = [read_documents(path, reading) for path in self.paths]
        several = any(each.label is None for each in parts[0])
        return [
            ([d.text for d in part], [d.labels if several else d.label for d in part])
            for part in parts
        ]

    @property
    def multi_label(self) -> bool:
        return not isinstance(self.parts[0][1][0], str)

    @property
    def is_huge(self) -> bool:
        labels = self.parts[0][1]
        return len(labels) * len(set(labels)) > _MOST_FOR_DENSE


class Remembered:
    """Rivals' results, which take most of the time and do not change with our code."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.known = json.loads(path.read_text()) if path and path.exists() else {}

    def __call__(self, name: str, measure: Callable[..., Any], *arguments: Any) -> Any:
        if name not in self.known:
            self.known[name] = measure(*arguments)
            if self.path:
                self.path.write_text(json.dumps(self.known, indent=1))
        return self.known[name]


def rival_accuracy(model: Any, corpus: Corpus) -> float:
    (texts, labels), (tested, truth) = corpus.parts
    if isinstance(model, FastText):
        texts, tested = spaced(texts), spaced(tested)
    return float(np.mean(model.fit(texts, labels).predict(tested) == np.array(truth)))


def our_summary(model: TextClassifier, corpus: Corpus) -> dict[str, float]:
    (texts, labels), (tested, truth) = corpus.parts
    numbers = {label: i for i, label in enumerate(model.fit(texts, labels).classes_)}
    return summarize(np.array([numbers[each] for each in truth]), model.predict_log_proba(tested))


def accuracy(corpora: list[Corpus], remembered: Remembered) -> Iterator[list[object]]:
    """Test accuracy; and log-loss and calibration error, beside `dcm-discriminative`'s."""
    yield ["Corpus", "Test", *RIVALS, "Ours", "Lead", "Log-loss", "Calibration error"]
    leads = []
    for corpus in corpora:
        if corpus.multi_label or corpus.is_huge:
            continue
        theirs = [
            100 * remembered(f"{corpus.name} {name}", rival_accuracy, make(), corpus)
            for name, make in RIVALS.items()
        ]
        on_words = TextClassifier("dcm-discriminative")
        before = remembered(f"{corpus.name} {on_words.model}", our_summary, on_words, corpus)
        ours = our_summary(TextClassifier(), corpus)
        leads.append(100 * ours["accuracy"] - max(theirs))
        yield [
            corpus.name,
            len(corpus.parts[1][0]),
            *(f"{each:.1f}" for each in (*theirs, 100 * ours["accuracy"])),
            f"{leads[-1]:+.1f}",
            *(f"{ours[key]:.3f} ({before[key]:.3f})" for key in ("log_loss", "calibration_error")),
        ]
    if leads:
        middle = f"{statistics.mean(leads):+.2f}; {statistics.median(leads):+.2f}"
        yield ["Mean; median", *[""] * (len(RIVALS) + 2), middle, "", ""]


def skew(corpora: list[Corpus], remembered: Remembered) -> Iterator[list[object]]:
    """Average precision for the last of two classes, cut to 4% of both parts."""
    yield ["Corpus", "Rare", "Our `svm`", "svm-characters", "Ours", "Found", "With balance"]
    for corpus in corpora:
        if corpus.multi_label or len(set(corpus.parts[0][1])) != 2:
            continue
        (texts, rare), (tested, truth) = (_skewed(*part) for part in corpus.parts)

        def precision(model: Any, data: Any = (texts, rare, tested, truth)) -> float:
            model.fit(*data[:2])
            if isinstance(model, Pipeline):
                return float(average_precision_score(data[3], model.decision_function(data[2])))
            return float(average_precision_score(data[3], model.predict_proba(data[2])[:, 1]))

        ours, balanced = TextClassifier(), TextClassifier(class_weight="balanced").fit(texts, rare)
        precisions = (
            remembered(f"{corpus.name} skewed svm", precision, TextClassifier("svm")),
            remembered(f"{corpus.name} skewed svm-characters", precision, character_svm()),
            precision(ours),
        )
        answers = (model.predict(tested) for model in (ours, balanced))
        found = (f"{(said & truth).sum()}, and {(said & ~truth).sum()} false" for said in answers)
        yield [corpus.name, truth.sum(), *(f"{each:.3f}" for each in precisions), *found]


def _skewed(texts: list[str], labels: list[str]) -> tuple[list[str], Any]:
    rare = np.array(labels) == max(labels)
    dropped = np.random.default_rng(0).permutation(np.flatnonzero(rare))
    kept = np.delete(np.arange(len(rare)), dropped[round(_MINORITY * (~rare).sum() / 0.96) :])
    return [texts[i] for i in kept], rare[kept]


def multi_label(corpora: list[Corpus], remembered: Remembered) -> Iterator[list[object]]:
    yield ["Corpus", "Model", "Micro-F1", "Macro-F1"]

    def measure(model: Any, corpus: Corpus) -> list[float]:
        (texts, labels), (tested, truth) = corpus.parts
        coder = MultiLabelBinarizer().fit(labels + truth)
        said = model.fit(texts, coder.transform(labels)).predict(tested)
        ways = "micro", "macro"
        return [f1_score(coder.transform(truth), said, average=w, zero_division=0) for w in ways]

    for corpus in corpora:
        if corpus.multi_label:
            svm = word_svm()
            svm.set_params(linearsvc=OneVsRestClassifier(svm[-1]))
            theirs = remembered(f"{corpus.name} svm", measure, svm, corpus)
            for name, scores in ("svm", theirs), ("Ours", measure(TextClassifier(), corpus)):
                yield [corpus.name, name, *(f"{each:.3f}" for each in scores)]


def scale(corpora: list[Corpus], remembered: Remembered) -> Iterator[list[object]]:
    """The corpora with too many classes for the SVMs. Each model has a process of its own."""
    yield ["Corpus", "Model", "Accuracy", "Training, wall (CPU)", "Peak memory", "File"]

    def apart(path: Path, ours: bool) -> list[str]:
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            return pool.submit(_at_scale, path, ours).result()

    for corpus in corpora:
        if not corpus.multi_label and corpus.is_huge:
            theirs = remembered(f"{corpus.name} at scale", apart, corpus.paths[0], False)
            yield [corpus.name, "fastText, characters", *theirs]
            yield [corpus.name, "Ours", *apart(corpus.paths[0], True)]


def _at_scale(path: Path, ours: bool) -> list[str]:
    (texts, labels), (tested, truth) = Corpus(path).parts
    model = TextClassifier() if ours else FastText(**_WITH_CHARACTERS, epoch=25)
    wall, cpu = _timed(lambda: model.fit(texts, labels))()
    right = 100 * np.mean(model.predict(tested) == np.array(truth))
    with tempfile.TemporaryDirectory() as folder:
        (model.save if ours else model.model.save_model)(f"{folder}/model")
        size = Path(folder, "model").stat().st_size
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    seconds = f"{wall:.1f} ({cpu:.1f}) s"
    return [f"{right:.1f}", seconds, f"{peak / 1e9:.2f} GB", f"{size / 1e6:.0f} MB"]


def speed(corpora: list[Corpus], repeats: int) -> Iterator[list[object]]:
    """Medians of runs in turn. fastText gets its text already split, and ours gets it raw."""
    yield ["Corpus", "Work", "Rival, wall (CPU)", "Ours", "Speed-up", "Target"]
    for corpus in corpora:
        if corpus.multi_label:
            continue
        for work, target, per, *contestants in _races(corpus):
            contestants[1]()
            runs = in_turn(repeats if per == 1 else 3 * repeats, *map(_timed, contestants))
            theirs, ours = np.median(runs, axis=1) * (1 if per == 1 else 1e6 / per)
            unit = "s" if per == 1 else "µs"
            times = (f"{wall:.3g} ({cpu:.3g}) {unit}" for wall, cpu in (theirs, ours))
            wall, cpu = theirs / ours
            verdict = f"{target}x, {'met' if wall >= target else 'MISSED'}"
            yield [corpus.name, work, *times, f"{wall:.1f}x ({cpu:.1f}x)", verdict]


def _races(corpus: Corpus) -> Iterator[tuple[Any, ...]]:
    """The work, the target, how many texts are predicted, the rival's call and ours."""
    (texts, labels), (tested, _) = corpus.parts
    ours, split = TextClassifier(), spaced(texts)
    if corpus.is_huge:
        ours.fit(texts, labels)
    else:
        yield (
            *("Train, against svm-characters", 5, 1),
            lambda: character_svm().fit(texts, labels),
            lambda: ours.fit(texts, labels),
        )
        yield (
            *("Train on words, against fastText's 5 epochs", 2, 1),
            lambda: FastText(wordNgrams=2, lr=1.0).fit(split, labels),
            lambda: TextClassifier(features="words").fit(texts, labels),
        )
    if statistics.median(map(len, tested)) <= _SHORT:
        theirs = FastText(**_WITH_CHARACTERS, epoch=1).fit(split, labels).model
        raw = (tested * (10_000 // len(tested) + 1))[: max(len(tested), 10_000)]
        lines = spaced(raw)
        yield (
            *("Predict one text, against fastText", 1, len(raw)),
            lambda: [theirs.predict([line]) for line in lines],
            lambda: [ours.predict([text]) for text in raw],
        )
        yield (
            *("Predict a batch, against fastText", 2, len(raw)),
            lambda: theirs.predict(lines),
            lambda: ours.predict(raw),
        )


def _timed(function: Callable[[], object]) -> Callable[[], Any]:
    def seconds() -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        function()
        return time.perf_counter() - wall, time.process_time() - cpu

    return seconds


def main() -> None:
    qualities = {"accuracy": accuracy, "skew": skew, "multi-label": multi_label, "scale": scale}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.classifiers", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="+", metavar="NAME", help="(default: all)")
    parser.add_argument("--tables", nargs="+", choices=[*qualities, "speed"], help="(default: all)")
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps the rivals' results")
    parser.add_argument("--repeats", type=int, default=3, help="of each timing")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    corpora = [Corpus(path) for path in sorted(options.folder.glob("*.train.*"))]
    corpora = [each for each in corpora if each.name in (options.corpora or [each.name])]
    if not corpora:
        parser.error(f"{options.folder} has no such file as NAME.train.csv")
    remembered = Remembered(options.cache)
    for name in options.tables or [*qualities, "speed"]:
        is_timed = name == "speed"
        rows = speed(corpora, options.repeats) if is_timed else qualities[name](corpora, remembered)
        header = next(rows)
        print(f"\n{name}\n\n| {' | '.join(map(str, header))} |\n{'|---' * len(header)}|")
        for row in rows:
            print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main()
