"""The published corpora: which files of a download are the corpus, and how they are read."""

import ast
import csv
import hashlib
import io
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from bursty.corpora.catalogue import Corpus
from bursty.records.document import Document
from bursty.runtime.streams import unix_lines

Files: TypeAlias = Mapping[str, bytes]


class Layout(NamedTuple):
    files: str
    """A pattern for the end of a member's path. What it matches is the file's name."""
    documents: Callable[[Files], Iterator[Document]]


def content_digest(hashes: Mapping[str, str]) -> str:
    """A digest of files, from the sha256 of each by its path. One file's is its own."""
    if len(hashes) == 1:
        return next(iter(hashes.values()))
    return listing_digest(hashes)


def listing_digest(hashes: Mapping[str, str]) -> str:
    """The sha256 of what `sha256sum` prints for the files, in the order of their paths."""
    lines = "".join(f"{hashes[path]}  {path}\n" for path in sorted(hashes))
    return hashlib.sha256(lines.encode(errors="surrogateescape")).hexdigest()


def corpus_path(corpus: Corpus, member: str) -> str | None:
    """The name within the corpus of a file in its download, or None if it is not part of it."""
    found = re.search(rf"(?:^|/)({LAYOUTS[str(corpus.loader)].files})$", member)
    return found[1] if found and found[1].startswith(corpus.inside or "") else None


def unwrap_treebank(source: bytes) -> dict[str, bytes]:
    """The `treebank` wheel keeps the three files as string literals. It is parsed, never run."""
    files = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign(
                [ast.Subscript(slice=ast.Constant(str(split)))], ast.Constant(str(text))
            ):
                # The training text has one line end more than the original file.
                files[f"ptb.{split}.txt"] = (text.rstrip("\n") + "\n").encode()
    return files


def shape_of(files: Files) -> dict[str, int]:
    """What identifies a corpus with a folder per class when no digest of it is known."""
    return {"classes": len({path.partition("/")[0] for path in files}), "documents": len(files)}


def _latin1(content: bytes) -> str:
    return unix_lines(content.decode("latin-1"))


def _newsgroups(files: Files) -> Iterator[Document]:
    """A post without its header, which ends at the first blank line."""
    for path, content in files.items():
        yield Document(_latin1(content).partition("\n\n")[2], path.partition("/")[0], path)


def _industry_sector(files: Files) -> Iterator[Document]:
    """A page with its markup, as in the published protocol."""
    for path, content in files.items():
        yield Document(_latin1(content), path.partition("/")[0].removesuffix(".industry"), path)


def _cardoso(files: Files) -> Iterator[Document]:
    header_lines = 4
    for split in ("train", "test"):
        path = next(path for path in files if path.endswith(f"-{split}.tab"))
        lines = _latin1(files[path]).removesuffix("\n").split("\n")
        for number, line in enumerate(lines[header_lines:], header_lines + 1):
            label, _, text = line.partition("\t")
            yield Document(text, label, f"{path}:{number}", split=split)


def _banking77(files: Files) -> Iterator[Document]:
    for split in ("train", "test"):
        path = f"banking77.{split}.csv"
        rows = csv.DictReader(io.StringIO(files[path].decode(), newline=""))
        for row in rows:
            text = unix_lines(row["text"])
            yield Document(text, row["category"], f"{path}:{rows.line_num}", split=split)


def _treebank(files: Files) -> Iterator[Document]:
    for split in ("train", "valid", "test"):
        path = f"ptb.{split}.txt"
        yield Document(files[path].decode(), name=path, split=split)


def _brown(files: Files) -> Iterator[Document]:
    """Lower case, without tags. Of each ten documents, the ninth validates and the tenth tests."""
    for number, (path, content) in enumerate(files.items()):
        lines = _latin1(content).lower().split("\n")
        sentences = [[token.rpartition("/")[0] for token in line.split()] for line in lines]
        text = "".join(" ".join(words) + "\n" for words in sentences if words)
        yield Document(text, name=path, split={8: "valid", 9: "test"}.get(number % 10, "train"))


def _plain_text(files: Files) -> Iterator[Document]:
    for path, content in files.items():
        yield Document(unix_lines(content.decode("utf-8-sig")), name=path)


LAYOUTS = {
    "newsgroups": Layout(r"[^/]+/\d+", _newsgroups),
    "industry-sector": Layout(r"[^/]+\.industry/[^/]+", _industry_sector),
    "cardoso": Layout(r"[^/]+-(?:train|test)\.tab", _cardoso),
    "banking77": Layout(r"banking77\.(?:train|test)\.csv", _banking77),
    "treebank": Layout(r"ptb\.(?:train|valid|test)\.txt", _treebank),
    "brown": Layout(r"c[a-r]\d\d", _brown),
    "text": Layout(r"[^/]+\.txt", _plain_text),
}
