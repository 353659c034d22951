"""Which sources of evidence the model has. history.py explains how contexts are written."""

from dataclasses import dataclass

from bursty.lm.adaptive.history import SLOTS

UNIGRAM = "unigram"
NGRAM = "n-gram"

PARTS = ("word tree", "word urns", "context urns", "classes", "skips", "topics")
"""In the order in which the ablation adds them; each may rest on those before it."""

# Context -> the distribution that its counts are smoothed toward.
_CLASS_CONTEXTS = {
    "c1": UNIGRAM,
    "m1": "c1",
    "f1": "m1",
    "w1": "f1",
    "c1 c2": "c1",
    "m1 m2": "c1 c2",
    "f1 f2": "m1 m2",
    "m1 m2 m3": "m1 m2",
    "c1 c2 c3 c4": "c1 c2",
}
_SKIP_CONTEXTS = {
    "w2": UNIGRAM,
    "w3": UNIGRAM,
    "w1 w3": "w1",
    "w2 w3": "w2",
    "wr1": UNIGRAM,
    "wr2": UNIGRAM,
    "wr3": UNIGRAM,
    "w1 wr1": "w1",
    "w1 wr2": "w1",
    "wg1 wg2": UNIGRAM,
}


@dataclass(frozen=True)
class Design:
    """The defaults are the model; smaller designs are for the ablation."""

    last_part: str = PARTS[-1]
    trees: int = 2

    def has(self, part: str) -> bool:
        return PARTS.index(part) <= PARTS.index(self.last_part)

    @property
    def counted_contexts(self) -> dict[str, str]:
        """The contexts whose followers are counted in the training text, with their bases."""
        classes = _CLASS_CONTEXTS if self.has("classes") else {}
        return classes | (_SKIP_CONTEXTS if self.has("skips") else {})

    def urn_contexts(self, order: int) -> dict[str, str]:
        """The contexts whose followers are counted in the document, with their bases."""
        if not self.has("context urns"):
            return {}
        longest = min(order - 1, SLOTS)
        chain = [" ".join(f"w{k + 1}" for k in range(n + 1)) for n in range(longest)]
        contexts = dict(zip(chain, [NGRAM, *chain], strict=False))
        if self.has("skips"):
            contexts["wr1"] = NGRAM
        return contexts

    @property
    def word_urn_spans(self) -> tuple[int, ...]:
        """In how many tokens each word urn fades to 1/e: a sentence, a paragraph, an article."""
        return (15, 100, 1500) if self.has("word urns") else ()
