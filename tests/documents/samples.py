"""Small generated corpora for the classifiers' tests."""

import numpy as np
from scipy import sparse

from bursty.documents.classifiers.registry import CLASSIFIER_MODULES, SEQUENCE_CLASSIFIERS

COUNT_CLASSIFIERS = [name for name in CLASSIFIER_MODULES if name not in SEQUENCE_CLASSIFIERS]


def bursty_counts(sizes=(40, 30, 20), words=60, length=40, contrast=1.0, seed=0):
    """Counts and labels, each class drawn from a DCM of its own. Even rows train, odd rows test."""
    generator = np.random.default_rng(seed)
    rows = []
    for size in sizes:
        alpha = np.exp(contrast * generator.normal(size=words)) / np.arange(1, words + 1) ** 0.5
        shares = generator.dirichlet(alpha * (words / 2) / alpha.sum(), size)
        rows += [generator.multinomial(generator.integers(5, length), each) for each in shares]
    return sparse.csr_matrix(np.array(rows)), np.repeat(np.arange(len(sizes)), sizes)


TEXTS = {
    "fruit": ["ripe pear and plum", "a sweet plum", "pear pear tart", "plum jam and pear"],
    "007": ["a sharp saw", "hammer and nail", "saw saw and hammer", "nail a board with a saw"],
    "Wetter": ["Regen und Schnee", "kalter Regen", "Schnee Schnee und Wind", "Wind und Regen"],
}


def texts_and_labels():
    pairs = [(text, label) for label, texts in TEXTS.items() for text in texts]
    return [text for text, _ in pairs], [label for _, label in pairs]


def topical_texts(sizes, strength, seed=0, length=10):
    """Texts and class numbers. A word is one of its class's five with probability `strength`."""
    generator = np.random.default_rng(seed)
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnop"), (5 * len(sizes) + 100, 5))
    words = np.array(["".join(word) for word in letters])
    labels = np.repeat(np.arange(len(sizes)), sizes)
    shape = len(labels), length
    own = 5 * labels[:, None] + generator.integers(5, size=shape)
    chosen = np.where(
        generator.random(shape) < strength, own, generator.integers(len(words), size=shape)
    )
    return [" ".join(row) for row in words[chosen]], labels


def multi_label_texts(seed):
    (first, a), (second, b) = (topical_texts((100,) * 4, 0.7, 2 * seed + i) for i in (0, 1))
    order = np.random.default_rng(seed).permutation(len(b))
    texts = [f"{one} {second[i]}" for one, i in zip(first, order, strict=True)]
    return texts, [sorted({"wxyz"[i], "wxyz"[j]}) for i, j in zip(a, b[order], strict=True)]
