"""What a caller may give as text. This is the models' only way to the readers."""

import os
from pathlib import Path

from bursty.runtime.errors import BurstyError
from bursty.text.token_ids import Texts


def documents_of(corpus: Texts | Path) -> Texts:
    if isinstance(corpus, os.PathLike):
        from bursty.records.readers import stream_documents

        return stream_documents(corpus)
    if isinstance(corpus, str) and corpus.strip("./") and os.path.exists(corpus):
        raise BurstyError(
            f"{corpus!r} is the name of a file or folder, but a str is taken as text; "
            f"pass Path({corpus!r}) to read it, or [{corpus!r}] for the text"
        )
    return corpus
