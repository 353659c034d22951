"""`bursty lm score`: rows of results beside records, perhaps selected, to a file or printed."""

import argparse
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from bursty.cli import lm_printing
from bursty.cli.input_checks import check_destination
from bursty.cli.lm_files import load_model, read_texts
from bursty.cli.options import reading
from bursty.cli.printing import print_now
from bursty.lm.rows import Rows
from bursty.lm.scoring import Scorer
from bursty.lm.selection import Selection
from bursty.lm.surprisal import ENTROPY, NGRAM_LENGTH
from bursty.records.document import PAUSE, Document
from bursty.records.writers import SUFFIXES, writing_records
from bursty.runtime.errors import BurstyError, log
from bursty.runtime.outputs import check_output
from bursty.runtime.streams import display_name


def score(options: argparse.Namespace) -> None:
    selection = _selection(options)
    extras = [name for name in (ENTROPY, NGRAM_LENGTH) if getattr(options, name)]
    if extras and options.by != "word":
        raise BurstyError("--entropy and --ngram-length add columns to --by word; give that too")
    if (selection or options.against) and options.by in ("token", "word"):
        raise BurstyError("--against, --keep and the perplexity limits are for lines or documents")
    check_destination(options, options.text)
    scorer = _scorer(options, filtering=selection is not None)
    how = reading(
        options, remembered=scorer.model.columns, keeps_records=True, live=not options.output
    )
    documents = read_texts(options.text, how)
    first, files = next(documents), set(map(display_name, options.text))
    usual = _usual_unit(first, files)
    unit = options.by or usual
    if selection and unit == "line" and options.json:
        raise BurstyError("a filter prints the lines as they are; leave --json out")
    documents = chain([first], documents if options.by else _all_by(unit, documents, files))

    rows_by: dict[str, Callable[[Iterable[Document]], Iterator[Rows]]] = {
        "token": partial(scorer.tokens, present=lambda rows: rows),
        "word": partial(scorer.words, extras=extras),
        "line": scorer.lines,
        "document": partial(scorer.documents, keep_text=bool(selection or options.output)),
    }
    batches = rows_by[unit](documents)
    if options.output:
        with writing_records(options.output) as write:
            for rows, kept in selection(batches) if selection else ((b, None) for b in batches):
                write(rows.records(), rows.columns(), kept)
    else:
        texts: Iterable[str | memoryview]
        if selection:
            texts = (lm_printing.selected(rows, kept) for rows, kept in selection(batches))
        elif unit == "token":
            show = partial(lm_printing.tokens, as_json=options.json, named=usual != "line")
            texts = scorer.tokens(documents, show)
        elif unit == "line":
            texts = (lm_printing.lines(rows, options.json) for rows in batches)
        elif unit == "word" and usual == "line" and not options.json:
            texts = (lm_printing.words(rows, header=not k) for k, rows in enumerate(batches))
        else:
            texts = (lm_printing.records(rows) for rows in batches)
        for text in texts:
            print_now(text)
    if selection:
        log.info("kept %d of %d %ss", selection.kept, selection.seen, unit)


def _selection(options: argparse.Namespace) -> Selection | None:
    least, most, share = options.min_perplexity, options.max_perplexity, options.keep
    if least is None and most is None and share is None:
        return None
    selection = Selection(0 if least is None else least, math.inf if most is None else most, share)
    if not (0 <= selection.least <= selection.most and selection.most > 0):
        raise BurstyError(
            "--max-perplexity takes a number above 0, and --min-perplexity one below it"
        )
    if share is not None and not 0 < share <= 1:
        raise BurstyError("--keep takes a share above 0 and up to 1, such as 0.1 for a tenth")
    return selection


def _scorer(options: argparse.Namespace, filtering: bool) -> Scorer:
    if options.output:
        check_output(options.output, [options.against], SUFFIXES)
    load = partial(load_model, mapped=options.mapped, tokenizer=options.tokenizer)
    model, against = load(options.model), load(options.against) if options.against else None
    if against and against.tokenizer != model.tokenizer:
        raise BurstyError(
            f"{options.against}: has the tokenizer {against.tokenizer}, and {options.model} has "
            f"{model.tokenizer}, so their cross-entropies cannot be compared; train both alike"
        )
    return Scorer(model, against, filtering, not options.no_bos, not options.no_eos)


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
