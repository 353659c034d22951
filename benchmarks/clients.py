"""What KenLM's users write around it. Each takes KenLM's module or ours."""

import json
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from types import ModuleType
from typing import Any

from benchmarks.peers import CLIENTS, KENLM_MODULE


def real_kenlm() -> ModuleType:
    sys.path += [path for path in map(str, (KENLM_MODULE, CLIENTS)) if path not in sys.path]
    return import_module("kenlm")


def ctc_decoder(kenlm: ModuleType, labels: list[str], path: str, **options: Any) -> Any:
    """A decoder from an import of pyctcdecode of its own, which finds `kenlm` under that name."""
    real = real_kenlm()
    for name in [name for name in sys.modules if name.startswith("pyctcdecode")]:
        del sys.modules[name]
    sys.modules["kenlm"] = kenlm
    try:
        return import_module("pyctcdecode").build_ctcdecoder(labels, path, **options)
    finally:
        sys.modules["kenlm"] = real


def noisy_frames(text: str, labels: list[str], seed: int) -> Any:
    """[frame, label] log-probabilities, as from an acoustic model that gets some letters wrong."""
    import numpy as np
    from scipy.special import log_softmax

    path = [index for letter in text for index in (labels.index(letter), 0)]
    logits = np.random.default_rng(seed).normal(0, 1.5, (len(path), len(labels)))
    logits[np.arange(len(path)), path] += 6
    return log_softmax(logits, axis=1).astype(np.float32)


def perplexities(model: Any, pieces: Any, records: Iterable[str]) -> Iterator[tuple[str, float]]:
    """Each JSON record and its perplexity, in the manner of CCNet."""
    for record in records:
        log10 = length = 0
        for line in json.loads(record)["text"].split("\n"):
            tokens = pieces.encode(line, out_type=str)
            log10 += model.score(" ".join(tokens))
            length += len(tokens) + 1
        yield record, 10 ** (-log10 / length)


if __name__ == "__main__":
    from sentencepiece import SentencePieceProcessor

    model_path, pieces_path, limit = sys.argv[1:]
    loaded = real_kenlm().Model(model_path), SentencePieceProcessor(model_file=pieces_path)
    scored = perplexities(*loaded, sys.stdin)
    sys.stdout.writelines(record for record, perplexity in scored if perplexity <= float(limit))
