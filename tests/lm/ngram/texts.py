"""Seeded text with Zipfian words and some word order."""

import random


def random_lines(seed, lines=80, words=15, longest=10, extra=()):
    rng = random.Random(seed)
    names = [*extra, *(f"w{number}" for number in range(words))]
    weights = [1 / (rank + 1) ** 1.2 for rank in range(len(names))]
    text = []
    for _ in range(lines):
        line = []
        for drawn in rng.choices(range(len(names)), weights, k=rng.randint(1, longest)):
            line.append(
                (line[-1] * 3 + drawn) % len(names) if line and rng.random() < 0.5 else drawn
            )
        text.append(" ".join(names[word] for word in line))
    return text


def contexts_of(lines):
    """Every beginning of these lines, and some with an unknown word."""
    prefixes = {" ".join(line.split()[:i]) for line in lines for i in range(len(line.split()) + 1)}
    return [*sorted(prefixes), "stranger", "w0 stranger", "stranger w0"]
