"""Opening what the `bursty lm` commands are given, and printing their answers."""

import argparse
import json
import math
import sys
from collections.abc import Iterator, Mapping, Sequence

from bursty.cli.input_checks import check_inputs, check_model_file, check_native_model
from bursty.cli.options import reading
from bursty.lm.base import LanguageModel, holds_arpa
from bursty.lm.ngram.model import KIND, NgramModel
from bursty.records.document import Document
from bursty.records.readers import stream_documents
from bursty.runtime import storage
from bursty.runtime.errors import BurstyError


def load_model(path: str, arpa_encoding: str | None = None) -> LanguageModel:
    """`arpa_encoding` is None for a command whose --encoding is that of its text."""
    check_model_file(path)
    if holds_arpa(path):
        try:
            return NgramModel.load(path, arpa_encoding or "utf-8")
        except BurstyError as error:
            if arpa_encoding is None and "--encoding" in str(error):
                raise BurstyError(
                    f"{error}. Give that to `bursty lm convert`, and use its output: "
                    "here --encoding is the text's"
                ) from None
            raise
    check_native_model(path)
    if arpa_encoding not in (None, "utf-8"):
        raise BurstyError(f"{path}: is a native model, and --encoding is for ARPA; leave it out")
    stored = storage.load(path, KIND, "adaptive")
    if stored.kind == KIND:
        return NgramModel.from_stored(stored)
    from bursty.lm.adaptive.model import AdaptiveModel

    return AdaptiveModel.from_stored(stored)


def load_ngram_model(path: str, arpa_encoding: str | None = None) -> NgramModel:
    model = load_model(path, arpa_encoding)
    if not isinstance(model, NgramModel):
        raise BurstyError(
            f"{path}: is adaptive, and only plain n-gram models can be pruned or mixed"
        )
    return model


def read_documents(paths: Sequence[str], options: argparse.Namespace) -> Iterator[Document]:
    """The documents of all `paths`, with a progress bar on a terminal."""
    check_inputs(*paths)
    documents = (part for path in paths for part in stream_documents(path, **reading(options)))
    if not sys.stderr.isatty():
        yield from documents
        return
    from tqdm import tqdm

    with tqdm(desc="reading", unit=" characters", unit_scale=True, delay=1, leave=False) as bar:
        for document in documents:
            bar.update(len(document.text))
            yield document


def json_number(value: float) -> float | str | None:
    """JSON has no infinity, so that is the string "inf"; a perplexity of no tokens is null."""
    return value if math.isfinite(value) else None if math.isnan(value) else str(value)


def print_fields(fields: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        plain = {k: json_number(v) if isinstance(v, float) else v for k, v in fields.items()}
        print(json.dumps(plain, ensure_ascii=False))
        return
    width = max(map(len, fields))
    for name, value in fields.items():
        items = value if isinstance(value, list) else [value]
        shown = (f"{item:.7g}" if isinstance(item, float) else str(item) for item in items)
        print(f"{name:<{width}}  {' '.join(shown)}")
