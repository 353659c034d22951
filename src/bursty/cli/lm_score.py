"""`bursty lm score`: a stream of scores by token, line or document, or a filter."""

import argparse
import json
import logging
import math
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, compress

import numpy as np

from bursty.cli.input_checks import refuse_printing_into
from bursty.cli.lm_files import json_number, load_model, read_documents
from bursty.lm.base import LanguageModel, Scored
from bursty.lm.perplexity import perplexity, sums_between
from bursty.records.document import Document
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.streams import display_name
from bursty.text.vocabulary import BOS, EOS

_FIELDS = ("log10_probability", "perplexity", "tokens", "oov")
_log = logging.getLogger("bursty")


def score(options: argparse.Namespace) -> None:
    limit = options.max_perplexity
    if limit is not None and (not limit > 0 or options.by == "token"):
        raise BurstyError("--max-perplexity takes a number above 0, and filters lines or documents")
    refuse_printing_into(options.text)
    model = load_model(options.model)
    documents = read_documents(options.text, options)
    first = next(documents)
    files = set(map(display_name, options.text))
    unit = options.by or _usual_unit(first, files)
    if limit is not None and unit == "line" and options.json:
        raise BurstyError("--max-perplexity prints the lines as they are; leave --json out")
    documents = chain([first], documents if options.by else _all_by(unit, documents, files))
    if unit == "token":
        sys.stdout.writelines(
            model.stream(documents, lambda part: _tokens(part, model, options.json))
        )
        return
    if unit == "line":
        parts = model.stream(
            documents, lambda part: _lines(part, limit, options.json), by_line=True
        )
    else:
        parts = _documents(model, documents, limit)
    seen = printed = 0
    for count, rows in parts:
        seen, printed = seen + count, printed + len(rows)
        sys.stdout.write("\n".join([*rows, ""]))
    if limit is not None:
        _log.info("kept %d of %d %ss", printed, seen, unit)


def _usual_unit(document: Document, files: set[str]) -> str:
    return "line" if document.record is None and document.name in files else "document"


def _all_by(unit: str, documents: Iterable[Document], files: set[str]) -> Iterator[Document]:
    """Going by the first input alone would strip later records of their other fields."""
    for document in documents:
        if _usual_unit(document, files) != unit:
            raise BurstyError(
                f"{document.name}: the inputs mix plain text with records or folders; "
                "score them apart, or give --by line or --by document"
            )
        yield document


def _totals(part: Scored) -> Array:
    """[unit, 3]: log10 probability, scored tokens and unknown words."""
    tokens, ends, unknown, _ = part.encoded
    bounds = np.append(0, ends)
    sentences = np.diff(np.searchsorted(np.flatnonzero(tokens == BOS), bounds))
    oov = np.diff(np.searchsorted(unknown, bounds))
    return np.column_stack([sums_between(part.scores, bounds), np.diff(bounds) - sentences, oov])


def _rows(totals: Array) -> Iterator[tuple[float, float, int, int]]:
    scores, (tokens, oov) = totals[:, 0], totals[:, 1:].T.astype(np.int64)
    columns = scores, perplexity(scores, tokens), tokens, oov
    return zip(*(column.tolist() for column in columns), strict=True)


def _as_json(row: tuple[float, float, int, int]) -> str:
    """The members of a JSON object, without its braces."""
    if math.isfinite(row[1]):
        return '"log10_probability": %.6f, "perplexity": %.6f, "tokens": %d, "oov": %d' % row  # noqa: UP031
    return json.dumps(dict(zip(_FIELDS, map(json_number, row), strict=True)))[1:-1]


def _tokens(part: Scored, model: LanguageModel, as_json: bool) -> str:
    words = model.vocabulary.words
    rows = []
    for word, value in zip(part.encoded.tokens.tolist(), part.scores.tolist(), strict=True):
        if word == BOS:
            continue
        if as_json:
            fields = {"token": words[word], "log10_probability": json_number(round(value, 6))}
            rows.append(json.dumps(fields, ensure_ascii=False) + "\n")
        else:
            rows.append(f"{value:.6f}\t{words[word]}\n" + "\n" * (word == EOS))
    return "".join(rows)


def _lines(part: Scored, limit: float | None, as_json: bool) -> tuple[int, list[str]]:
    texts = part.batch.texts
    totals = _totals(part)
    # What follows a text's last newline is not a line.
    is_line = np.ones(len(totals), bool)
    lasts = np.cumsum([text.count("\n") + 1 for text in texts]) - 1
    is_line[lasts] = [not text.endswith("\n") for text in texts]
    if limit is not None:
        passes = perplexity(totals[:, 0], totals[:, 1]) <= limit
        rows = list(compress("\n".join(texts).split("\n"), passes.tolist()))
    elif as_json:
        rows = [f"{{{_as_json(row)}}}" for row in _rows(totals[is_line])]
    else:
        rows = ["%.6f\t%.6f\t%d\t%d" % row for row in _rows(totals[is_line])]  # noqa: UP031
    return int(is_line.sum()), rows


def _documents(
    model: LanguageModel, documents: Iterable[Document], limit: float | None
) -> Iterator[tuple[int, list[str]]]:
    waiting: deque[Document] = deque()

    def remembered() -> Iterator[Document]:
        pieces: list[str] = []
        for document in documents:
            if not document.continues:
                waiting.append(document._replace(text="".join([*pieces, document.text])))
                pieces = []
            elif limit is not None:
                pieces.append(document.text)
            yield document

    unfinished = np.zeros((1, 3))
    for totals, closing in model.stream(
        remembered(), lambda part: (_totals(part), part.batch.closing)
    ):
        totals[0] += unfinished[0]
        starts = np.append(0, np.array(closing, np.int64) + 1)
        whole = np.add.reduceat(np.vstack([totals, np.zeros(3)]), starts)
        unfinished = whole[-1:]
        rows = []
        for row in _rows(whole[:-1]):
            document = waiting.popleft()
            if limit is None:
                rows.append(_with_scores(document, _as_json(row)))
            elif row[1] <= limit:
                rows.append(_record(document, "name", "label", "text"))
        yield len(closing), rows


def _record(document: Document, *fields: str) -> str:
    """A JSONL record as it came; for any other document, an object of these fields."""
    if document.record is not None:
        return document.record.strip()
    values = {name: value for name in fields if (value := getattr(document, name)) is not None}
    return json.dumps(values, ensure_ascii=False)


def _with_scores(document: Document, scores: str) -> str:
    record = _record(document, "name", "label")
    if not record.endswith("}"):
        record = f'{{"text": {record}}}'
    if any(f'"{name}"' in record for name in _FIELDS) and json.loads(record).keys() & set(_FIELDS):
        _note_nesting()
        return f'{{"record": {record}, {scores}}}'
    return f"{record[:-1]}, {scores}}}"


@cache
def _note_nesting() -> None:
    _log.info('records that have a field named like a score are printed whole under "record"')
