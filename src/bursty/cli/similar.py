"""`bursty similar`."""

import argparse
import logging
from typing import TYPE_CHECKING

from bursty.cli.collection import (
    Collection,
    add_collection_options,
    read_collection,
)
from bursty.cli.input_checks import check_inputs
from bursty.cli.options import Commands, add_command, at_least, reading
from bursty.cli.printing import print_json, print_tables
from bursty.records.document import Document
from bursty.runtime.errors import BurstyError

if TYPE_CHECKING:
    from pandas import DataFrame

_METHODS = ("dcm-fisher", "tf-idf")
_EXCERPT = 60


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "similar",
        _run,
        "find the documents most like a query, or with no query like each other",
        'bursty similar posts.csv --query "the shuttle launch was delayed" --top 5',
    )
    add_collection_options(parser)
    asked = parser.add_mutually_exclusive_group()
    asked.add_argument("--query", action="append", metavar="TEXT", help="may be repeated")
    asked.add_argument("--queries", metavar="DATA", help="documents, each of them a query")
    parser.add_argument("--top", type=at_least(1), default=10, metavar="K", help="default: 10")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--method", choices=_METHODS, help=f"default: {_METHODS[0]}; tf-idf often finds more"
    )
    choice.add_argument(
        "--compare", action="store_true", help="print each method's precision at K instead"
    )


def _run(options: argparse.Namespace) -> None:
    from bursty.records.readers import read_documents

    check_inputs(options.data, options.queries)
    collection = read_collection(options)
    queries = None
    if options.query:
        queries = [Document(text, name=f"query {n}") for n, text in enumerate(options.query, 1)]
    elif options.queries:
        queries = read_documents(options.queries, reading(options))
    if options.compare:
        name, table = "methods", _compare(collection, queries, options.top)
        title = "Precision: the share of a query's nearest documents that have its label"
    else:
        method = options.method or _METHODS[0]
        name, table = "neighbours", _neighbours(collection, queries, options.top, method)
        title = f"Nearest documents by {method}"
    if options.json:
        print_json({name: table})
    else:
        print_tables({title: table})


def _neighbours(
    collection: Collection, queries: list[Document] | None, top: int, method: str
) -> "DataFrame":
    import numpy as np
    import pandas as pd

    from bursty.documents.similarity import nearest

    asked = collection.vectorizer.transform([q.text for q in queries]) if queries else None
    found = nearest(collection.counts, asked, top, method)
    known = (collection.counts if asked is None else asked).getnnz(axis=1) > 0
    names = np.array([query.name for query in queries or collection.documents], object)
    if not known.any():
        raise BurstyError(f"{names[0]}: none of its words is in the documents searched")
    if not known.all():
        logging.getLogger("bursty").warning(
            "no neighbours for %d with none of the counted words, such as %s",
            *((~known).sum(), names[~known][0]),
        )
    listed = pd.DataFrame({"document": [document.name for document in collection.documents]})
    if collection.labels:
        listed["label"] = collection.labels
    listed["text"] = [_excerpt(document.text) for document in collection.documents]
    table = listed.take(found.documents[known].ravel()).reset_index(drop=True)
    table.insert(0, "query", np.repeat(names[known], found.documents.shape[1]))
    table.insert(1, "similarity", found.similarities[known].ravel())
    return table


def _excerpt(text: str) -> str:
    start = " ".join(text[: 10 * _EXCERPT].split())
    return start if len(start) <= _EXCERPT else start[: _EXCERPT - 1] + "…"


def _compare(collection: Collection, queries: list[Document] | None, top: int) -> "DataFrame":
    import numpy as np

    from bursty.studies.similarity import compare_methods

    labels = np.array(collection.required_labels("--compare"), object)
    if queries is None:
        return compare_methods(collection.counts, labels, None, labels, top)
    asked = collection.vectorizer.transform([query.text for query in queries])
    asked_labels = [query.label for query in queries]
    if None in asked_labels:
        name = queries[asked_labels.index(None)].name
        raise BurstyError(f"{name}: has no label, and --compare needs one on every query")
    return compare_methods(collection.counts, labels, asked, np.array(asked_labels, object), top)
