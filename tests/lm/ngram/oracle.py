"""Every smoothing method as the textbooks write it: dicts of tuples and recursion."""

import math
from collections import Counter, defaultdict
from functools import cache


class Oracle:
    def __init__(self, lines, order, method, prune=(0,), parameters=None):
        self.order, self.parameters = order, parameters
        self.method = method.removesuffix("-backoff")
        self.backs_off = method.endswith("-backoff") or method == "katz"
        self.prune = [*prune, *[prune[-1]] * order]
        self.raw = Counter()
        for line in lines:
            tokens = ["<s>", *line.split(), "</s>"]
            for n in range(1, order + 1):
                self.raw.update(zip(*(tokens[i:] for i in range(n)), strict=False))
        del self.raw["<s>",]
        frequent = {g[0] for g, count in self.raw.items() if len(g) == 1 and count > prune[0]}
        self.words = sorted(frequent | {"<unk>", "</s>"})
        left_neighbours = Counter(ngram[1:] for ngram in self.raw)
        self.followers = defaultdict(dict)
        self.rare = defaultdict(Counter)
        for ngram, count in self.raw.items():
            if len(ngram) < order and ngram[0] != "<s>":
                if "kneser-ney" in method:
                    count = left_neighbours[ngram]
                elif method == "additive":
                    continue
            self.followers[ngram[:-1]][ngram[-1]] = count
            self.rare[len(ngram)][count] += 1
        self.distribution = cache(self._distribution)

    def _discounts(self, n):
        """Of counts 1, 2, ...; the last serves all higher counts."""
        if self.parameters:
            return self.parameters[n - 1]["discounts"]
        t = self.rare[n]
        if self.method == "katz":
            for k in (5, 4, 3, 2):
                if all(t[r] for r in range(1, k + 1)) and (m := (k + 1) * t[k + 1] / t[1]) < 1:
                    d = [((r + 1) * t[r + 1] / (r * t[r]) - m) / (1 - m) for r in range(1, k + 1)]
                    if all(1e-12 < ratio <= 1 for ratio in d):
                        return [r * (1 - ratio) for r, ratio in enumerate(d, 1)] + [0]
            return [0.5]
        if self.method != "modified-kneser-ney":
            return [t[1] / (t[1] + 2 * t[2]) if t[1] and t[2] else 0.5]
        if t[1] and t[2] and t[3] and (t[4] or not self.backs_off):
            y = t[1] / (t[1] + 2 * t[2])
            d = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
            if min(d) > 1e-12:
                return d
        return [0.5, 1, 1.5]

    def _mass(self, count, total, types, n):
        given = self.parameters[n - 1] if self.parameters else {}
        if self.method == "mle":
            return count / total
        if self.method == "additive":
            return count / (total + given.get("pseudocount", 1) * len(self.words))
        if self.method == "witten-bell":
            return count / (total + given.get("follower_weight", 1) * types)
        if self.method == "jelinek-mercer":
            return (given["weights"][int(math.log2(total))] if given else 0.5) * count / total
        discounts = self._discounts(n)
        return (count - discounts[min(count, len(discounts)) - 1]) / total

    def _distribution(self, context):
        n = len(context) + 1
        uniform = dict.fromkeys(self.words, 1 / len(self.words))
        lower = self.distribution(context[1:]) if context else uniform
        seen = self.followers.get(context)
        if not seen:
            return lower
        total = sum(seen.values())
        masses = {
            word: self._mass(count, total, len(seen), n)
            for word, count in seen.items()
            if (self.raw[(*context, word)] > self.prune[n - 1] if context else word in uniform)
        }
        if self.method == "katz" and sum(masses.values()) > 1 - 1e-12:
            masses = {word: count / (total + 1) for word, count in seen.items()}
        left = 1 - sum(masses.values())
        left = left if left > 1e-12 else 0
        if self.backs_off and len(masses) < len(self.words):
            room = sum(p for word, p in lower.items() if word not in masses)
            return {word: masses.get(word, left * p / room) for word, p in lower.items()}
        return {word: masses.get(word, 0) + left * p for word, p in lower.items()}

    def next(self, text):
        history = ["<s>", *(word if word in self.words else "<unk>" for word in text.split())]
        return self.distribution(tuple(history[max(0, len(history) + 1 - self.order) :]))

    def scores(self, line):
        words = [word if word in self.words else "<unk>" for word in line.split()]
        chances = [self.next(" ".join(words[:i]))[w] for i, w in enumerate([*words, "</s>"])]
        return [math.log10(p) if p else -math.inf for p in chances]
