"""`bursty classify`: train a classifier of documents, and use it."""

import argparse
import json
import logging
import math
from typing import TYPE_CHECKING, Any

from bursty.cli.compare import add_classify_compare
from bursty.cli.input_checks import (
    check_model_file,
    check_native_model,
    refuse_reading_options,
)
from bursty.cli.options import (
    Commands,
    add_command,
    add_json_option,
    add_reading_options,
    at_least,
    reading,
)
from bursty.documents.classifiers.registry import CLASSIFIER_MODULES, DEFAULT_CLASSIFIER
from bursty.runtime.errors import BurstyError
from bursty.text.tokenizers import TOKENIZERS

if TYPE_CHECKING:
    from bursty.documents.classifiers.text_classifier import TextClassifier

_LABELLED = "a table with a label column, a folder per class, or __label__ lines; - is stdin"
_UNLABELLED = "a table, a folder, or a text file with a document on each line; - is stdin"


def add_commands(commands: Commands) -> None:
    example = "bursty classify train reviews.csv -o reviews.model"
    group = add_command(commands, "classify", None, "sort documents into classes", example)
    actions = group.add_subparsers(required=True, metavar="COMMAND")

    parser = add_command(actions, "train", _train, "learn from labelled documents", example)
    parser.add_argument("data", metavar="DATA", help=_LABELLED)
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help="the file to write")
    parser.add_argument(
        "--model",
        metavar="NAME",
        choices=CLASSIFIER_MODULES,
        default=DEFAULT_CLASSIFIER,
        help=f"{', '.join(CLASSIFIER_MODULES)} (default: %(default)s)",
    )
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="a parameter of the model, such as pseudocount=0.1 or costs=1,10; may be repeated",
    )
    parser.add_argument("--tokenizer", choices=TOKENIZERS, default="words", help="default: words")
    for option, what in (("--min-count", "occurrences"), ("--min-length", "characters")):
        parser.add_argument(
            option, metavar="N", type=at_least(1), default=1, help=f"drop words of fewer {what}"
        )
    parser.add_argument("--stop-words", choices=["english"], help="drop scikit-learn's stop words")
    add_reading_options(parser)

    parser = add_command(
        actions,
        "evaluate",
        _evaluate,
        "accuracy, macro-F1 and log-loss on labelled documents",
        "bursty classify evaluate reviews.model test.csv",
    )
    _add_model_and_data(parser, _LABELLED)

    parser = add_command(
        actions,
        "predict",
        _predict,
        "each document's likeliest class and its probability",
        "bursty classify predict reviews.model new.txt",
    )
    _add_model_and_data(parser, _UNLABELLED)

    parser = add_command(
        actions,
        "explain",
        _explain,
        "the words that decided each document, or without DATA each class's top words",
        'echo "a dull plot" | bursty classify explain reviews.model -',
    )
    _add_model_and_data(parser, _UNLABELLED, nargs="?")
    parser.add_argument(
        "--top", metavar="K", type=at_least(1), default=10, help="words to list (default: 10)"
    )

    add_classify_compare(actions)


def _add_model_and_data(parser: argparse.ArgumentParser, data: str, **details: Any) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from `bursty classify train`")
    parser.add_argument("data", metavar="DATA", help=data, **details)
    add_json_option(parser)
    add_reading_options(parser)


def _train(options: argparse.Namespace) -> None:
    from bursty.documents.classifiers.registry import parse_parameters
    from bursty.documents.classifiers.text_classifier import TextClassifier
    from bursty.records.readers import read_labelled, require_classes
    from bursty.runtime.outputs import check_output
    from bursty.runtime.streams import display_name

    check_output(options.output, [options.data])
    classifier = TextClassifier(
        options.model,
        parse_parameters(options.model, options.set),
        tokenizer=options.tokenizer,
        min_count=options.min_count,
        min_length=options.min_length,
        stop_words=options.stop_words,
    )
    documents = read_labelled(options.data, **reading(options))
    require_classes(documents, options.data)
    try:
        classifier.fit([each.text for each in documents], [each.label for each in documents])
    except BurstyError as error:
        raise BurstyError(f"cannot train on {display_name(options.data)}: {error}") from None
    classifier.save(options.output)
    logging.getLogger("bursty").info(
        "wrote %s: %s, from %d documents in %d classes",
        *(options.output, options.model, len(documents), len(classifier.classes_)),
    )


def _load(path: str) -> "TextClassifier":
    from bursty.documents.classifiers.text_classifier import TextClassifier

    check_model_file(path)
    check_native_model(path)
    return TextClassifier.load(path)


def _evaluate(options: argparse.Namespace) -> None:
    import numpy as np

    from bursty.evaluation.metrics import summarize
    from bursty.records.readers import read_labelled
    from bursty.records.request import listing

    classifier = _load(options.model)
    documents = read_labelled(options.data, **reading(options))
    known = {str(label): number for number, label in enumerate(classifier.classes_)}
    strangers = [each for each in documents if each.label not in known]
    new = sorted({str(each.label) for each in strangers})
    if len(strangers) == len(documents):
        raise BurstyError(
            f"{strangers[0].name}: the model has none of the labels {listing(new)}; its classes "
            f"are {listing(list(known))}. Check the model, or name the column with --label-column"
        )
    if strangers:
        logging.getLogger("bursty").warning(
            "%s: the model has no class %s; the %d documents so labelled count as errors",
            *(strangers[0].name, listing(new), len(strangers)),
        )
    numbers = known | {label: len(known) + i for i, label in enumerate(new)}
    scores = classifier.predict_log_proba([each.text for each in documents])
    scores = np.pad(scores, ((0, 0), (0, len(new))), constant_values=-math.inf)
    summary = summarize(np.array([numbers[str(each.label)] for each in documents]), scores)
    if options.json:
        _print_json(summary | {"documents": len(documents)})
        return
    for name, value in summary.items():
        print(f"{name:<18} {value:.4f}")
    print(f"{'documents':<18} {len(documents)}")


def _predict(options: argparse.Namespace) -> None:
    import csv
    import sys

    from bursty.records.readers import read_unlabelled
    from bursty.tables import spreadsheet_text

    classifier = _load(options.model)
    documents = read_unlabelled(options.data, **reading(options))
    probabilities = classifier.predict_proba([each.text for each in documents])
    labels = [str(label) for label in classifier.classes_]
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    if not options.json:
        table.writerow(["document", "label", "probability"])
    for document, row in zip(documents, probabilities, strict=True):
        best = int(row.argmax())
        if options.json:
            answer = {"document": document.name, "label": labels[best], "probability": row[best]}
            _print_json(answer | {"probabilities": dict(zip(labels, row.tolist(), strict=True))})
        else:
            cells = map(spreadsheet_text, (document.name, labels[best]))
            table.writerow([*cells, f"{row[best]:.4f}"])


def _explain(options: argparse.Namespace) -> None:
    from bursty.records.readers import read_unlabelled

    classifier = _load(options.model)
    if options.data is None:
        refuse_reading_options(options, "DATA")
        top_words = classifier.top_words(options.top)
        if options.json:
            _print_json(top_words)
        else:
            print(*(f"{label}: {' '.join(words)}" for label, words in top_words.items()), sep="\n")
        return
    documents = read_unlabelled(options.data, **reading(options))
    explanations = classifier.explain_each(each.text for each in documents)
    for document, why in zip(documents, explanations, strict=True):
        shown = why.words[: options.top]
        if options.json:
            words = [each._asdict() for each in shown]
            _print_json({"document": document.name, **why._asdict(), "words": words})
            continue
        print(f"{document.name}: {why.label} ({why.probability:.4f}) rather than {why.runner_up}")
        for word, occurrences, weight in shown:
            print(f"  {weight:+8.3f}  {word}" + (f" x{occurrences}" if occurrences > 1 else ""))
        if rest := why.words[options.top :]:
            print(f"  {sum(each.weight for each in rest):+8.3f}  ({len(rest)} more)")
        print(f"  {why.bias:+8.3f}  (bias)" + ("" if why.words else "; no word is known"))


def _print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))
