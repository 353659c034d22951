"""Counting the n-grams that begin with a range of words.

The words that follow each position are gathered under its first word. Each group is then sorted by
its next word and cut where that changes, level by level, which gives a slice of the trie.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bursty.arrays import Array
from bursty.jit import kernel
from bursty.machine import prefetch
from bursty.ngram.workspace import Workspace, blocks_of, runs_of
from bursty.parallel import ordered_map
from bursty.text.store import add_counts
from bursty.text.vocabulary import BOS, EOS

_ROUND_BYTES = 1 << 29
_SORT_ROWS = 1 << 12  # groups share a call of NumPy's vector sort up to this many rows
_LOOK_AHEAD = 16


class Level(NamedTuple):
    """A run of one level's nodes. Their parents' children end at `ends`, counted from this run."""

    words: Array
    counts: Array
    ends: Array


def count_words(tokens: Array, vocabulary_size: int, workspace: Workspace) -> Array:
    """[part, word]: the counts in each of a few equal parts of the text, a part to a thread."""
    parts = _parts(len(tokens), min(workspace.threads, 8 if workspace.limit is None else 2))
    counts = np.zeros((len(parts), vocabulary_size), np.int64)

    def count(part: int) -> None:
        for block in parts[part]:
            add_counts(tokens[block], counts[part])
            workspace.release()

    list(ordered_map(count, range(len(parts))))
    return counts


def _parts(length: int, number: int) -> list[list[slice]]:
    blocks = blocks_of(length)
    number = max(1, min(number, len(blocks)))
    cuts = [len(blocks) * part // number for part in range(number + 1)]
    return [blocks[start:end] for start, end in pairwise(cuts)]


def count_shard(
    tokens: Array, word_counts: Array, order: int, words: slice, workspace: Workspace
) -> Iterator[list[Level]]:
    """Levels 1 and up for the first words `words`, in consecutive pieces."""
    if order == 1:
        return
    sizes = word_counts.sum(axis=0)
    sizes[EOS] = 0
    bounds = np.append(0, np.cumsum(sizes[words]))
    row_bytes = 4 * (order - 1)
    # The commonest word's group is sorted whole, and may give a new node per row and level.
    sorting = int(sizes[words].max(initial=0)) * (24 + 3 * row_bytes)
    workspace.require(sorting + sorting // 3, "the n-grams that begin with the commonest word")
    most_rows = min(_ROUND_BYTES, (workspace.spare - sorting) // 2) // row_bytes
    for run in runs_of(bounds, max(1, most_rows)):
        chosen = slice(words.start + run.start, words.start + run.stop)
        groups = bounds[run.start : run.stop + 1] - bounds[run.start]
        rows = _gather(tokens, word_counts[:, chosen], chosen.start, groups, order, workspace)
        pieces = [groups[piece.start : piece.stop + 1] for piece in runs_of(groups)]
        # Under a cap, no two large groups are sorted at once.
        alone = (
            workspace.limit is not None and sorting * (workspace.threads + 2) > workspace.spare / 2
        )
        tasks = ((rows[piece[0] : piece[-1]], piece - piece[0]) for piece in pieces)
        yield from ordered_map(lambda task: _split(*task), tasks, 1 if alone else workspace.threads)
        del rows, tasks


def _gather(
    tokens: Array, counts: Array, first_word: int, groups: Array, order: int, workspace: Workspace
) -> Array:
    """[position, order - 1]: the words after each position, grouped by the word at it."""
    rows = np.empty((groups[-1], order - 1), np.int32)
    cursors = groups[:-1] + np.cumsum(counts, axis=0) - counts
    parts = _parts(len(tokens), len(counts))

    def gather(part: int) -> None:
        for block in parts[part]:
            _scatter_rows(tokens, block.start, block.stop, first_word, cursors[part], rows)
            workspace.release()

    list(ordered_map(gather, range(len(parts))))
    return rows


@kernel
def _scatter_rows(
    tokens: Array, start: int, stop: int, first_word: int, cursors: Array, rows: Array
) -> None:
    width = rows.shape[1]
    flat = rows.reshape(-1)
    positions, places = np.empty(stop - start + 1, np.int64), np.empty(stop - start + 1, np.int64)
    chosen = 0
    for position in range(start, stop):
        word = tokens[np.uint64(position)]
        positions[np.uint64(chosen)] = position
        chosen += (np.uint64(word - first_word) < np.uint64(len(cursors))) & (word != EOS)
    for i in range(chosen):
        group = np.uint64(tokens[np.uint64(positions[i])] - first_word)
        places[i] = cursors[group] * width
        cursors[group] += 1
    for i in range(chosen):
        prefetch(flat, places[min(i + _LOOK_AHEAD, chosen - 1)])
        for column in range(width):
            source = positions[i] + 1 + column
            word = tokens[np.uint64(source)] if source < len(tokens) else BOS
            flat[np.uint64(places[i] + column)] = word


def _split(rows: Array, groups: Array) -> list[Level]:
    """The trie under the first words whose rows are `rows[groups[i]:groups[i + 1]]`."""
    size = len(rows)
    members, next_members = np.arange(size, dtype=np.uint32), np.empty(size, np.uint32)
    keys = np.empty(size, np.uint64)
    groups = groups.astype(np.int32)
    levels = []
    for column in range(rows.shape[1]):
        sorts = np.empty(3 * size // _SORT_ROWS + len(groups) // _SORT_ROWS + 3, np.int64)
        n_sorts = _make_keys(rows, column, members, groups, keys, sorts)
        for start, end in pairwise(groups[sorts[: n_sorts + 1]].tolist()):
            keys[start:end].sort()
        words, next_groups = np.empty(size + 1, np.int32), np.empty(size + 1, np.int32)
        ends = np.empty(len(groups) - 1, np.int32)
        n_nodes = _cut(
            keys, members, groups, sorts[: n_sorts + 1], next_members, words, next_groups, ends
        )
        groups = next_groups[: n_nodes + 1]
        levels.append(Level(words[:n_nodes].copy(), np.diff(groups), ends))
        members, next_members = next_members, members
    return levels


@kernel
def _make_keys(
    rows: Array, column: int, members: Array, groups: Array, keys: Array, sorts: Array
) -> int:
    """Pack (group, next word, place) for runs of small groups, and (word, place) for a large one.

    Run r is the groups `sorts[r]:sorts[r + 1]`. Returns the number of runs.
    """
    n_sorts = first = 0
    while first < len(groups) - 1:
        sorts[n_sorts] = first
        n_sorts += 1
        start, last = groups[first], first + 1
        reach = min(len(groups) - 1, first + _SORT_ROWS)
        while last < reach and groups[last + 1] - start <= _SORT_ROWS:
            last += 1
        run, owners = keys[start : groups[last]], members[start : groups[last]]
        shift = np.uint64(32 if last - first == 1 else 16)
        run[:] = 0
        for group in range(first + 1, last):
            if groups[group] < groups[last]:
                run[np.uint64(groups[group] - start)] = np.uint64(group - first) << np.uint64(48)
        tag = np.uint64(0)
        for i in range(len(run)):
            tag = max(tag, run[i])
            run[i] = tag | np.uint64(rows[owners[i], column]) << shift | np.uint64(i)
        first = last
    sorts[n_sorts] = first
    return n_sorts


@kernel
def _cut(
    keys: Array,
    members: Array,
    groups: Array,
    sorts: Array,
    next_members: Array,
    words: Array,
    next_groups: Array,
    ends: Array,
) -> int:
    """Make a node of each run of equal keys; rows that have left their sentence drop out."""
    n_nodes = n_kept = np.uint64(0)
    ends[:] = 0
    for sort in range(len(sorts) - 1):
        first, last = sorts[sort], sorts[sort + 1]
        owners = members[groups[first] :]
        shift = np.uint64(32 if last - first == 1 else 16)
        place_mask = (np.uint64(1) << shift) - np.uint64(1)
        previous = ~np.uint64(0)
        for key in keys[groups[first] : groups[last]]:
            node = key >> shift
            word = np.int32(node & np.uint64(0xFFFFFFFF))
            kept = word != BOS
            words[n_nodes], next_groups[n_nodes] = word, n_kept
            next_members[n_kept] = owners[key & place_mask]
            n_nodes += np.uint64(kept & (node != previous))
            n_kept += np.uint64(kept)
            ends[np.uint64(first) + (node >> np.uint64(32))] = n_nodes
            previous = node
    next_groups[n_nodes] = n_kept
    for group in range(1, len(ends)):
        ends[group] = max(ends[group], ends[group - 1])
    return np.int64(n_nodes)  # type: ignore[return-value]
