"""`bursty classify`: train a classifier of documents, and use it."""

import argparse
import logging
import math
from typing import TYPE_CHECKING, Any

from bursty.cli.compare import add_classify_compare
from bursty.cli.input_checks import (
    check_destination,
    refuse_reading_options,
)
from bursty.cli.options import (
    Commands,
    add_command,
    add_json_option,
    add_reading_options,
    add_records_option,
    at_least,
    reading,
)
from bursty.cli.printing import print_json, print_now
from bursty.documents.classifiers.registry import CLASSIFIER_MODULES, DEFAULT_CLASSIFIER
from bursty.runtime.errors import BurstyError, listing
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
    add_records_option(parser)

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
    from bursty.records.labels import note_classes
    from bursty.records.readers import read_documents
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
    documents = read_documents(options.data, reading(options, needs_labels=True))
    note_classes(documents, display_name(options.data))
    try:
        classifier.fit(documents, [each.label for each in documents])
    except BurstyError as error:
        raise BurstyError(f"cannot train on {display_name(options.data)}: {error}") from None
    classifier.save(options.output)
    logging.getLogger("bursty").info(
        "wrote %s: %s, from %d documents in %d classes",
        *(options.output, options.model, len(documents), len(classifier.classes_)),
    )


def _load(path: str) -> "TextClassifier":
    from bursty.documents.classifiers.text_classifier import TextClassifier
    from bursty.loading import load

    model = load(path)
    if not isinstance(model, TextClassifier):
        raise BurstyError(f"{path}: is not a classifier of text; the model comes before the text")
    return model


def _evaluate(options: argparse.Namespace) -> None:
    import numpy as np

    from bursty.evaluation.metrics import summarize
    from bursty.records.readers import read_documents

    classifier = _load(options.model)
    how = reading(options, needs_labels=True, remembered=classifier.columns_)
    documents = read_documents(options.data, how)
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
        print_json(summary | {"documents": len(documents)})
        return
    for name, value in summary.items():
        print(f"{name:<18} {value:.4f}")
    print(f"{'documents':<18} {len(documents)}")


def _predict(options: argparse.Namespace) -> None:
    from bursty.records.cells import spreadsheet_text
    from bursty.records.readers import stream_documents
    from bursty.records.spelling import delimited_lines, to_json
    from bursty.records.writers import writing_records

    check_destination(options, [options.data])
    classifier = _load(options.model)
    to_file = options.output is not None
    how = reading(
        options,
        remembered=classifier.columns_,
        by_line=True,
        keeps_records=to_file,
        live=not to_file,
    )
    batches = classifier.predict_batches(stream_documents(options.data, how))
    if to_file:
        with writing_records(options.output) as write:
            for batch in batches:
                write(batch.documents, {"predicted": batch.labels, "probability": batch.best})
        return
    classes = list(map(str, classifier.classes_))
    header = "document\tlabel\tprobability\n"
    for batch in batches:
        rows = zip(
            (each.name for each in batch.documents), map(str, batch.labels), batch.best, strict=True
        )
        if options.json:
            for (name, label, best), row in zip(rows, batch.probabilities, strict=True):
                answer = {"document": name, "label": label, "probability": best}
                print(
                    to_json(
                        answer | {"probabilities": dict(zip(classes, row.tolist(), strict=True))}
                    )
                )
            print_now("")
        else:
            cells = ((*map(spreadsheet_text, texts), f"{best:.4f}") for *texts, best in rows)
            print_now(header + delimited_lines(cells, "\t"))
            header = ""


def _explain(options: argparse.Namespace) -> None:
    from bursty.records.readers import read_documents

    classifier = _load(options.model)
    if options.data is None:
        refuse_reading_options(options, "DATA")
        top_words = classifier.top_words(options.top)
        if options.json:
            print_json(top_words)
        else:
            print(*(f"{label}: {' '.join(words)}" for label, words in top_words.items()), sep="\n")
        return
    documents = read_documents(options.data, reading(options, remembered=classifier.columns_))
    explanations = classifier.explain_each(each.text for each in documents)
    for document, why in zip(documents, explanations, strict=True):
        shown = why.words[: options.top]
        if options.json:
            words = [each._asdict() for each in shown]
            print_json({"document": document.name, **why._asdict(), "words": words})
            continue
        print(f"{document.name}: {why.label} ({why.probability:.4f}) rather than {why.runner_up}")
        for word, occurrences, weight in shown:
            print(f"  {weight:+8.3f}  {word}" + (f" x{occurrences}" if occurrences > 1 else ""))
        if rest := why.words[options.top :]:
            print(f"  {sum(each.weight for each in rest):+8.3f}  ({len(rest)} more)")
        print(f"  {why.bias:+8.3f}  (bias)" + ("" if why.words else "; no word is known"))
