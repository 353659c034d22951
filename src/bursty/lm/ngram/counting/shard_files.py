"""Shards of the counting work as files, so that separate jobs or machines can share it."""

from collections.abc import Iterator, Sequence

import numpy as np

from bursty.lm.ngram.counting.counts import NgramCounts, merge_shards
from bursty.lm.ngram.counting.shards import count_shard, count_words
from bursty.lm.ngram.counting.sorting import Level
from bursty.lm.ngram.smoothing import check_order
from bursty.lm.ngram.training import bytes_needed
from bursty.runtime import storage
from bursty.runtime.outputs import PathLike
from bursty.runtime.workspace import Growing, Workspace, blocks_of
from bursty.text.store import TokenStore

_KIND = "count-shard"


def write_shard(
    store: TokenStore, order: int, shard: int, shards: int, path: PathLike, workspace: Workspace
) -> None:
    """Count the n-grams under the `shard`th of `shards` equally frequent ranges of first words."""
    check_order(order)
    workspace.cap_if_short_of(bytes_needed(len(store.tokens) // shards, order))
    word_counts = count_words(store.tokens, len(store.vocabulary), workspace)
    totals = word_counts.sum(axis=0)
    owners = np.minimum((np.cumsum(totals) - totals) * shards // len(store.tokens), shards - 1)
    words = slice(*np.searchsorted(owners, [shard, shard + 1]).tolist())
    content, lengths = Growing(workspace), []
    for piece in count_shard(store.tokens, word_counts, order, words, workspace):
        for level in piece:
            for array in level:
                content.append(array)
                lengths.append(len(array))
    arrays = {
        "word_counts": totals[words],
        "lengths": np.array(lengths, np.int64),
        "content": content.finish(),
    }
    storage.save(path, _KIND, {"order": order}, arrays, workspace.release)


def merge_shard_files(paths: Sequence[PathLike], workspace: Workspace) -> NgramCounts:
    shards = [storage.load(path, _KIND, mapped=True) for path in paths]
    order = shards[0].settings["order"]
    workspace.cap_if_short_of(3 * sum(shard.arrays["content"].nbytes for shard in shards))

    def pieces() -> Iterator[list[Level]]:
        for _, _, arrays in shards:
            parts = np.split(arrays["content"], np.cumsum(arrays["lengths"]))[:-1]
            levels = [Level(*parts[three]) for three in blocks_of(len(parts), len(Level._fields))]
            yield from (levels[piece] for piece in blocks_of(len(levels), order - 1))

    word_counts = np.concatenate([shard.arrays["word_counts"] for shard in shards])
    return merge_shards(word_counts, order, pieces(), workspace)
