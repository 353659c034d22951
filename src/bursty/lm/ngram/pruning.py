"""Entropy pruning (Stolcke 1998): drop the n-grams whose loss changes the model least."""

import numpy as np

from bursty.lm.ngram.backoff import Backoff
from bursty.lm.ngram.editing import RESOLUTION, leftovers, renormalise, select
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.workspace import Workspace
from bursty.text.vocabulary import BOS, EOS


def prune_by_entropy(model: Backoff, threshold: float | None, size: int | None) -> Backoff:
    if (threshold is None) == (size is None):
        raise BurstyError("give either a threshold or a size to prune to")
    if threshold is not None and not threshold >= 0:
        raise BurstyError(f"the threshold must be 0 or more, not {threshold}")
    n_words = model.trie.sizes[0]
    if size is not None and size < n_words:
        raise BurstyError(
            f"the size cannot be below the model's {n_words} unigrams, which all stay"
        )
    worth = _with_dependants(model, removal_costs(model))
    if size is not None:
        ranked = np.concatenate(worth)
        spare = len(ranked) - size
        cut = np.partition(ranked, spare - 1)[spare - 1] if spare > 0 else -np.inf
        keeps = [level > cut for level in worth]
        # Equal n-grams fill what room is left, shorter ones first, since longer ones need them.
        room = size - sum(int(level.sum()) for level in keeps)
        for level, kept in zip(worth, keeps, strict=True):
            tied = np.flatnonzero(level == cut)[:room]
            kept[tied] = True
            room -= len(tied)
    else:
        keeps = [level >= threshold for level in worth]
    pruned = select(model, lambda level, nodes: keeps[level][nodes], Workspace())
    if pruned.trie.sizes != model.trie.sizes:
        renormalise(pruned, model.has_zeros())
    return pruned


def removal_costs(model: Backoff) -> list[Array]:
    """The relative rise in perplexity, on the model's own distribution, without each n-gram."""
    trie = model.trie
    costs = [np.full(trie.sizes[0], np.inf)]
    joint = 10 ** model.probabilities[0].astype(np.float64)
    # A sentence starts as often as one ends.
    joint[BOS] = joint[EOS]
    for level in range(1, trie.order):
        own, lower, left, lower_left = leftovers(model, level)
        parents = trie.parents(level)
        left, lower_left = (np.maximum(x, RESOLUTION)[parents] for x in (left, lower_left))
        new_weight = (left + own) / (lower_left + lower)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            listed = np.where(own > 0, own * np.log(own / (new_weight * lower)), 0)
            divergence = joint[parents] * (listed + left * np.log(left / lower_left / new_weight))
            costs.append(np.nan_to_num(np.expm1(divergence)).clip(0))
        joint = joint[parents] * own
    return costs


def _with_dependants(model: Backoff, costs: list[Array]) -> list[Array]:
    """An n-gram is worth as much as any that extends it: KenLM expects prefixes and suffixes."""
    trie = model.trie
    for level in range(trie.order - 1, 1, -1):
        suffixes = trie.find(trie.rows(level)[:, 1:])
        np.maximum.at(costs[level - 1], trie.parents(level), costs[level])
        np.maximum.at(costs[level - 1], suffixes[suffixes >= 0], costs[level][suffixes >= 0])
    return costs
