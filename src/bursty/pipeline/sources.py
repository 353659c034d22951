"""A corpus's source.json: how a job finds and reads the corpus, with no need of the config."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bursty.corpora.catalogue import Corpus
from bursty.corpora.loaders import load
from bursty.records.document import Document
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike


def read_source(path: PathLike, labelled: bool = False) -> Iterator[Document]:
    return read_corpus(json.loads(Path(path).read_bytes()), labelled)


def read_corpus(source: dict[str, Any], labelled: bool) -> Iterator[Document]:
    corpus = Corpus.from_entry(source["name"], source["entry"])
    return load(corpus, [Path(file) for file in source["paths"]], labelled=labelled)


def texts_by_split(corpus: str, documents: Iterable[Document]) -> dict[str, list[str]]:
    """The training, validation and test texts of a corpus that comes split."""
    texts: dict[str, list[str]] = {"train": [], "valid": [], "test": []}
    for document in documents:
        texts[document.split or "train"].append(document.text)
    if not all(texts.values()):
        raise BurstyError(f"corpus {corpus}: this experiment needs its `valid` and `test` parts")
    return texts
