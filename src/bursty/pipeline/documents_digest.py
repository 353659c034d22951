"""A digest of a corpus as it is read, which stands for the readers' code in the jobs' digests.

Within one run Snakemake repeats all that follows a repeated job, whatever that job wrote. So
whether an edit to a reader changed anything must be known before the first job.
"""

import json
import logging
from pathlib import Path
from typing import Any

import xxhash

from bursty.pipeline.code_hash import SOURCES, code_hash
from bursty.pipeline.sources import read_corpus
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import atomic_write

_KNOWN = Path(".snakemake", "bursty-documents")


def documents_digest(source: dict[str, Any], labelled: bool) -> str:
    """The corpus is read only if it or the readers have changed."""
    key = xxhash.xxh3_128_hexdigest(json.dumps([source, labelled, code_hash([SOURCES])]).encode())
    if not (_KNOWN / key).exists():
        # The job that reads the corpus gives the notes, and any error.
        logging.disable(logging.WARNING)
        try:
            digest = _read(source, labelled)
        except (BurstyError, OSError):
            return key
        finally:
            logging.disable(logging.NOTSET)
        with atomic_write(_KNOWN / key) as stream:
            stream.write(digest.encode())
    return (_KNOWN / key).read_text()


def _read(source: dict[str, Any], labelled: bool) -> str:
    digest, layout = xxhash.xxh3_128(), None
    uses_records = "group_column" in source["entry"]
    for document in read_corpus(source, labelled):
        rest = document._replace(
            text=str(len(document.text)),
            record=document.record if uses_records else None,
            layout=None if document.layout is layout else document.layout,
        )
        layout = document.layout
        digest.update(f"{rest}{document.text}".encode(errors="surrogatepass"))
    return digest.hexdigest()
