"""The documents of a corpus that has been fetched."""

import zipfile
from collections.abc import Iterator, Sequence

from bursty.corpora.catalogue import Corpus
from bursty.corpora.published import LAYOUTS
from bursty.records.document import Document
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike


def load(corpus: Corpus, paths: Sequence[PathLike], labelled: bool = False) -> Iterator[Document]:
    """Read `paths`, as `Downloads.paths` gives them. A published corpus has its own labels."""
    if corpus.loader is None:
        return _user_documents(corpus, paths, labelled)
    try:
        with zipfile.ZipFile(paths[0]) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    except zipfile.BadZipFile as error:
        raise BurstyError(f"{paths[0]}: is damaged ({error}); delete it and run again") from None
    return LAYOUTS[corpus.loader].documents(files)


def _user_documents(
    corpus: Corpus, paths: Sequence[PathLike], labelled: bool
) -> Iterator[Document]:
    from bursty.records.readers import read_documents, stream_documents

    read = read_documents if labelled else stream_documents
    reading = corpus.reading._replace(
        needs_labels=labelled, several_labels=labelled, keeps_records=bool(corpus.group_column)
    )
    held_out = ["valid"] * len(corpus.valid) + ["test"] * len(corpus.test)
    splits = ["train" if held_out else None] * (len(paths) - len(held_out)) + held_out
    columns = None
    for path, split in zip(paths, splits, strict=True):
        # Held-out tables are read by the columns that the training table turned out to have.
        own = reading if split == "train" else reading._replace(remembered=columns)
        for document in read(path, own):
            if split == "train" and document.layout:
                columns = columns or document.layout.columns
            yield document._replace(split=split)
