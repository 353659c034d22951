"""Every table of the report's own sections, for a corpus whose names break naive renderers."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from bursty.evaluation.metadata import Metadata
from bursty.evaluation.splits import RandomSplits, make_folds
from bursty.report.page import write_report
from bursty.studies.burstiness import burstiness_tables
from bursty.studies.clustering import clustering_table
from bursty.studies.corpus_table import corpus_table, describe_labelled
from bursty.studies.similarity import similarity_table
from bursty.studies.split_sizes import split_sizes
from bursty.studies.top_words import top_words
from bursty.tables import write_table
from bursty.text.store import tokenize
from tests.records.reading import read_labelled

CORPUS = "my_texts"
LABELS = {"garage": r"_$\nosuch{$ <script>x</script> Ж", "garden": "007"}
ACCURACY = {"multinomial": 0.80, "multinomial-tuned": 0.83, "dcm": 0.84, "svm": 0.87}


def frame(columns, rows):
    return pd.DataFrame([(CORPUS, *row) for row in rows], columns=["corpus", *columns.split()])


def classifier_tables():
    means = [(m, a, 0.01, a, 0.5, 1 - a, a - 0.02, a + 0.02) for m, a in ACCURACY.items()]
    return {
        "accuracy": frame("model accuracy sd macro_f1 log_loss calibration_error low high", means),
        "significance": frame("model baseline difference p_holm", [("dcm", "svm", -0.03, 0.2)]),
        "sweep": frame(
            "model parameter value accuracy low high train_documents",
            [
                *((m, "size", str(s), s / 2, 0, 1, 90 * s) for m in ACCURACY for s in (0.1, 1)),
                *(("svm", "costs", value, 0.8, 0.7, 0.9, 90) for value in ("1", "[1, 10]")),
            ],
        ),
        "accuracy_by_length": frame(
            "model words accuracy sd", product(ACCURACY, [1, 2, 4], [0.6], [np.nan])
        ),
        "calibration": frame(
            "model confidence accuracy documents", product(ACCURACY, [0.6, 0.9], [0.7], [20])
        ),
        "confusion": frame(
            "model true predicted documents",
            product(ACCURACY, LABELS.values(), LABELS.values(), [5]),
        ),
    }


def language_model_tables():
    methods = {"mle": np.inf, "jelinek-mercer-tuned": 400, "kneser-ney": 300}
    perplexity = [(m, n, p / n, 0.05, 0.25) for m, p in methods.items() for n in (1, 2)]
    curves = [("kneser-ney", 2, size, 7, -0.2, -0.3, -0.1) for size in (100, 1000)]
    return {
        "perplexity": frame("method order perplexity oov_rate zero_rate", perplexity),
        "perplexity_sweep": frame(
            "method parameter value order train_tokens perplexity low high",
            [
                ("kneser-ney", "discount", 0, 2, 900, np.inf, np.nan, np.nan),
                ("kneser-ney", "discount", 0.5, 2, 900, 150, 140, 160),
            ],
        ),
        "learning_curve": frame(
            "method order train_tokens cross_entropy relative low high", curves
        ),
    }


@pytest.fixture(scope="package")
def tables(cases):
    documents = read_labelled(cases / "leaks/headers.csv")
    labels = [LABELS[document.label] for document in documents]
    store = tokenize(documents, "words")
    folds = make_folds(
        store,
        Metadata(labels, labels, ["train"] * len(labels)),
        RandomSplits(2, 0.2, 0),
        min_count=1,
        min_length=1,
        stop_words=None,
    )
    described = {"corpus": CORPUS, "task": "classification", "status": "ok"}
    return {
        "corpora": corpus_table([described | describe_labelled(folds)]),
        "splits": split_sizes(CORPUS, folds),
        "top_words": top_words(CORPUS, folds, store),
        "clustering": clustering_table(CORPUS, folds, ["edcm-mixture"], runs=2, seed=0),
        "similarity": similarity_table(CORPUS, folds, top=10, queries=5, seed=0),
        "replication": frame(
            "claim published measured tolerance status checked note kind",
            [
                ("First claim", 0.853, 0.848, 0.01, "agrees", True, "", "published"),
                ("Second claim", 0.89, 0.5, 0.01, "differs", False, "A source.", "published"),
                (
                    "Third claim",
                    0.6,
                    np.nan,
                    0.01,
                    "not run",
                    False,
                    "supply the file",
                    "published",
                ),
                ("Elsewhere", 5.3, 0.7, np.nan, "compared", False, "", "comparison"),
                ("Our threshold", 0.5, 0.5, 0, "agrees", True, "", "regression"),
                ("My claim", 0.9, 0.8, 0, "differs", True, "", "own"),
            ],
        ),
        **burstiness_tables(CORPUS, folds, [], top=3, sample_length=9, seed=0),
        **classifier_tables(),
        **language_model_tables(),
    }


@pytest.fixture(scope="package")
def report(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    paths = {name: folder / "tables" / f"{name}.csv" for name in tables}
    for name, path in paths.items():
        write_table(tables[name], path)
    write_report(list(paths.values()), folder)
    return SimpleNamespace(folder=folder, paths=paths)
