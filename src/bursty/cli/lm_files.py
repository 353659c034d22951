"""Opening what the `bursty lm` commands are given."""

import os
import sys
from collections.abc import Iterator, Sequence

from bursty.cli.input_checks import check_inputs
from bursty.lm.base import LanguageModel
from bursty.lm.ngram.model import NgramModel
from bursty.loading import load
from bursty.records.document import Document, Reading
from bursty.records.readers import stream_documents
from bursty.runtime import storage
from bursty.runtime.errors import BurstyError, NeedsSetting


def load_model(
    path: str, arpa_encoding: str | None = None, mapped: bool = False, tokenizer: str | None = None
) -> LanguageModel:
    """`arpa_encoding` is None for a command whose --encoding is that of its text."""
    try:
        model = load(path, arpa_encoding or "utf-8", mapped=mapped, tokenizer=tokenizer)
    except NeedsSetting as error:
        if arpa_encoding is not None:
            raise
        raise BurstyError(
            f"{error.problem}; name its encoding, as in --encoding windows-1252. Give that to "
            "`bursty lm convert`, and use its output: here --encoding is the text's"
        ) from None
    if not isinstance(model, LanguageModel):
        raise BurstyError(f"{path}: is a classifier, where a language model is needed")
    if arpa_encoding not in (None, "utf-8") and storage.is_native(path):
        raise BurstyError(f"{path}: is a native model, and --encoding is for ARPA; leave it out")
    return model


def load_ngram_model(
    path: str, arpa_encoding: str | None = None, tokenizer: str | None = None
) -> NgramModel:
    model = load_model(path, arpa_encoding, tokenizer=tokenizer)
    if not isinstance(model, NgramModel):
        raise BurstyError(
            f"{path}: is adaptive, and only plain n-gram models can be pruned or mixed"
        )
    return model


def read_texts(paths: Sequence[str], reading: Reading) -> Iterator[Document]:
    """The documents of all `paths`, with a progress bar on a terminal that nobody is typing at."""
    check_inputs(*paths)
    documents = (part for path in paths for part in stream_documents(path, reading))
    if not sys.stderr.isatty() or ("-" in paths and os.isatty(0)):
        yield from documents
        return
    from tqdm import tqdm

    with tqdm(desc="reading", unit=" characters", unit_scale=True, delay=1, leave=False) as bar:
        for document in documents:
            bar.update(len(document.text))
            yield document
