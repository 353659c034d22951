"""Against KenLM: training, conversion and scoring, as whole processes."""

import filecmp
import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import Result, Run, agree, in_turn, median_seconds, process
from benchmarks.peers import KENLM, query_perplexity

BURSTY = Path(sys.executable).with_name("bursty")


def compare(train: Path, test: Path, repeats: int, memory: str) -> Iterator[Result]:
    """Leaves kenlm.bin and bursty.lm beside `train`."""
    folder = train.parent
    arpa, binary = folder / "kenlm.arpa", folder / "kenlm.bin"
    native, our_arpa, other = folder / "bursty.lm", folder / "bursty.arpa", folder / "other.lm"
    small = folder / "capped.lm"

    def lmplz(allowed: str) -> Run:
        options = "-o", "5", "-S", allowed, "-T", folder, "--discount_fallback"
        return process(KENLM / "lmplz", *options, "--text", train, "--arpa", arpa, writes=arpa)

    def ours(*arguments: str | Path) -> Run:
        return process(BURSTY, "lm", *arguments, writes=Path(arguments[-1]))

    def our_score(model: Path) -> Run:
        run = process(BURSTY, "lm", "perplexity", model, test, "--json")
        return run._replace(answer=json.loads(run.answer.splitlines()[-1])["perplexity"])

    def query() -> Run:
        run = process(KENLM / "query", "-v", "summary", binary, stdin=test)
        return run._replace(answer=query_perplexity(run.answer))

    # Warm the compile cache.
    ours("train", test, "-o", our_arpa)
    our_score(our_arpa)

    unbounded, bounded, building, to_native, to_arpa, converting, capped = in_turn(
        repeats,
        partial(lmplz, "80%"),
        partial(lmplz, memory),
        partial(process, KENLM / "build_binary", arpa, binary, writes=binary),
        partial(ours, "train", train, "-o", native),
        partial(ours, "train", train, "-o", our_arpa),
        partial(ours, "convert", arpa, "-o", other),
        partial(ours, "train", train, "--memory", memory, "-o", small),
    )
    if not filecmp.cmp(native, small, shallow=False):
        raise SystemExit("the model trained under a memory cap differs")
    # More memory can slow lmplz, so the faster setting stands for it.
    estimating = min(unbounded, bounded, key=median_seconds)
    name = f"lmplz -S {'80%' if estimating is unbounded else memory}"
    queries, scorings = in_turn(repeats, query, partial(our_score, native))

    def check(model: Path, tolerance: float) -> str:
        return agree("perplexity", queries[0].answer, our_score(model).answer, tolerance)

    both = list(map(Run.then, estimating, building))
    peak = max(run.megabytes or 0 for run in unbounded)
    remark = f"{check(native, 1e-4)}; lmplz -S 80% peaks at {peak:,.0f} MB"
    yield Result("Text to a native 5-gram", f"{name} + build_binary", 6, both, to_native, remark)
    yield Result("Text to ARPA", name, 2, estimating, to_arpa, check(our_arpa, 1e-4))
    our_arpa.unlink()
    yield Result("ARPA to native", "build_binary", 2, building, converting, check(other, 1e-6))
    remark = f"file {native.stat().st_size / binary.stat().st_size:.2f} of the size"
    yield Result("Perplexity, load included", "query, probing", 2, queries, scorings, remark)

    both = list(map(Run.then, bounded, building))
    peer = f"lmplz -S {memory} + build_binary"
    yield Result(f"Text to native, --memory {memory}", peer, 1, both, capped, "identical file")
