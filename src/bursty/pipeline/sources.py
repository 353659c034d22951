"""A corpus's source.json: how a job finds and reads the corpus, with no need of the config."""

import json
from collections.abc import Iterator
from pathlib import Path

from bursty.corpora.catalogue import Corpus
from bursty.corpora.loaders import load
from bursty.records.document import Document
from bursty.runtime.outputs import PathLike


def read_source(path: PathLike, labelled: bool = False) -> Iterator[Document]:
    source = json.loads(Path(path).read_bytes())
    corpus = Corpus.from_entry(source["name"], source["entry"])
    return load(corpus, [Path(file) for file in source["paths"]], labelled=labelled)
