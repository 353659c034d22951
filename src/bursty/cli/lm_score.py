"""`bursty lm score`: a stream of scores by token, line or document, or a filter."""

import argparse
import json
import math
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain, compress
from typing import Any

from bursty.cli.input_checks import check_destination
from bursty.cli.lm_files import load_model, read_texts
from bursty.cli.options import reading
from bursty.cli.printing import print_now
from bursty.lm.scoring import TOTALS, Rows, Scorer, lines_of, rows_by_line, rows_by_token
from bursty.records.document import PAUSE, Document
from bursty.records.spelling import to_json
from bursty.records.writers import json_record, writing_records
from bursty.runtime.errors import BurstyError, log
from bursty.runtime.streams import display_name

Results = dict[str, list[Any]]
_SCORE_KEY = re.compile(f'"({"|".join(TOTALS)})"')


class _Filter:
    """Says which units pass, and counts them."""

    def __init__(self, limit: float | None) -> None:
        self.limit, self.seen, self.kept = limit, 0, 0

    def __call__(self, results: Results) -> list[bool] | None:
        if self.limit is None:
            return None
        passes = [perplexity <= self.limit for perplexity in results["perplexity"]]
        self.seen, self.kept = self.seen + len(passes), self.kept + sum(passes)
        return passes


def score(options: argparse.Namespace) -> None:
    passing = _Filter(options.max_perplexity)
    if passing.limit is not None and (not passing.limit > 0 or options.by == "token"):
        raise BurstyError("--max-perplexity takes a number above 0, and filters lines or documents")
    check_destination(options, options.text)
    scorer = Scorer(
        load_model(options.model, mapped=options.mapped), filtering=passing.limit is not None
    )
    how = reading(
        options, remembered=scorer.model.columns, keeps_records=True, live=not options.output
    )
    documents = read_texts(options.text, how)
    first = next(documents)
    files = set(map(display_name, options.text))
    unit = options.by or _usual_unit(first, files)
    if scorer.filtering and unit == "line" and options.json:
        raise BurstyError("--max-perplexity prints the lines as they are; leave --json out")
    documents = chain([first], documents if options.by else _all_by(unit, documents, files))
    if options.output:
        by = {"line": partial(rows_by_line, scorer), "token": partial(rows_by_token, scorer)}
        with writing_records(options.output) as write:
            for rows in by.get(unit, scorer.documents)(documents):
                write(*rows, passing(rows.results))
    else:
        for text in _printed(scorer, documents, unit, passing, options.json):
            print_now(text)
    if scorer.filtering:
        log.info("kept %d of %d %ss", passing.kept, passing.seen, unit)


def _usual_unit(document: Document, files: set[str]) -> str:
    return "line" if document.layout is None and document.name in files else "document"


def _all_by(unit: str, documents: Iterable[Document], files: set[str]) -> Iterator[Document]:
    """Going by the first input alone would strip later records of their other fields."""
    for document in documents:
        if document is not PAUSE and _usual_unit(document, files) != unit:
            raise BurstyError(
                f"{document.name}: the inputs mix plain text with records or folders; "
                "score them apart, or give --by line or --by document"
            )
        yield document


def _printed(
    scorer: Scorer, documents: Iterator[Document], unit: str, passing: _Filter, as_json: bool
) -> Iterator[str]:
    if unit == "token":
        return (_tokens(rows.results, as_json) for rows in scorer.tokens(documents))
    if unit == "document":
        parts = scorer.documents(documents, keep_text=scorer.filtering)
        return (_documents(rows, passing(rows.results)) for rows in parts)
    if not scorer.filtering:
        return scorer.lines(documents, lambda _, results: _lines(results, as_json))
    return (
        "\n".join([*compress(chain(*map(lines_of, pieces)), passing(results) or ()), ""])
        for pieces, results in scorer.lines(documents, Rows)
    )


def _tokens(results: Results, as_json: bool) -> str:
    rows = zip(results["token"], results["log10_probability"], strict=True)
    if as_json:
        return "".join(to_json({"token": t, "log10_probability": p}) + "\n" for t, p in rows)
    return "".join([f"{p:.6f}\t{t}\n\n" if t == "</s>" else f"{p:.6f}\t{t}\n" for t, p in rows])


def _lines(results: Results, as_json: bool) -> str:
    rows = zip(*results.values(), strict=True)
    if as_json:
        return "".join([f"{{{_members(row)}}}\n" for row in rows])
    return "".join(["%.6f\t%.6f\t%d\t%d\n" % row for row in rows])  # noqa: UP031


def _members(row: tuple[Any, ...]) -> str:
    """The members of a JSON object, without its braces."""
    if math.isfinite(row[1]):
        return '"log10_probability": %.6f, "perplexity": %.6f, "tokens": %d, "oov": %d' % row  # noqa: UP031
    return to_json(dict(zip(TOTALS, row, strict=True)))[1:-1]


def _documents(rows: Rows, passes: list[bool] | None) -> str:
    if passes is not None:
        return "".join([f"{_record(each, 'text')}\n" for each in compress(rows.documents, passes)])
    totals = zip(*rows.results.values(), strict=True)
    return "".join(map(_with_scores, rows.documents, map(_members, totals)))


def _record(document: Document, *fields: str) -> str:
    """A record as it came; for a file, an object of its name, its label and these fields."""
    if document.layout is not None:
        return json_record(document.layout, document.record)
    values = {name: getattr(document, name) for name in ("name", "label", *fields)}
    return to_json({name: value for name, value in values.items() if value is not None})


def _with_scores(document: Document, scores: str) -> str:
    record, layout = _record(document), document.layout
    if layout is not None and layout.kind != "json" and "name" not in layout.names:
        scores = f'"name": {to_json(document.name)}, {scores}'
    if _SCORE_KEY.search(record) and json.loads(record, strict=False).keys() & set(TOTALS):
        _note_nesting()
        return f'{{"record": {record}, {scores}}}\n'
    return f"{record[:-1]}, {scores}}}\n"


@cache
def _note_nesting() -> None:
    log.info('records that have a field named like a score are printed whole under "record"')
