"""A study's splits as plain files, for models that are fitted elsewhere."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise
from typing import Any

import numpy as np

from bursty.evaluation.folds import Folds
from bursty.runtime.outputs import PathLike, atomic_write
from bursty.text.store import TokenStore


def stable_ids(texts: Iterable[str]) -> list[str]:
    """An id follows from its text alone, so answers made for other data cannot be taken for ours.

    Copies are numbered. The first letter keeps a spreadsheet from seeing a number.
    """
    seen: Counter[str] = Counter()
    ids = []
    for text in texts:
        name = "t" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
        seen[name] += 1
        ids.append(name if seen[name] == 1 else f"{name}-{seen[name]}")
    return ids


def write_records(path: PathLike, texts: Sequence[str], **columns: Sequence[Any]) -> None:
    """JSON lines with an id, the `columns` that are not empty, and the text."""
    fields = {"id": stable_ids(texts), **{k: v for k, v in columns.items() if v}, "text": texts}
    with atomic_write(path) as stream:
        for values in zip(*fields.values(), strict=True):
            stream.write(json.dumps(dict(zip(fields, values, strict=True))).encode() + b"\n")


def read_field(path: PathLike, name: str) -> list[Any]:
    with open(path, "rb") as lines:
        return [json.loads(line)[name] for line in lines]


def write_folds(path: PathLike, folds: Folds, ids: Sequence[str]) -> None:
    with atomic_write(path) as stream:
        stream.write(b"fold,id,part\n")
        for fold in range(folds.n_folds):
            for part, side in ("train", folds.trained[fold]), ("test", folds.tested[fold]):
                rows = (f"{fold},{name},{part}\n" for name in compress(ids, side))
                stream.write("".join(rows).encode())


def sentence_lines(store: TokenStore) -> Iterable[str]:
    """Each sentence as the models see it, without the marks at its ends."""
    words = np.array(store.vocabulary.words, object)
    tokens = np.asarray(store.tokens)
    return (" ".join(words[tokens[a + 1 : b - 1]]) for a, b in pairwise(store.sentences))


def write_sentences(path: PathLike, store: TokenStore) -> None:
    """`tokens` counts what is scored: the words and the end of the sentence."""
    documents = np.searchsorted(store.documents, store.sentences[:-1], "right") - 1
    tokens = np.diff(store.sentences) - 1
    texts = list(sentence_lines(store))
    write_records(path, texts, document=documents.tolist(), tokens=tokens.tolist())


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    with atomic_write(path) as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)
