"""The strong baseline that many papers use, straight from scikit-learn."""

from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

WORDS_AND_PAIRS: dict[str, Any] = {"ngram_range": (1, 2), "token_pattern": r"\w+|[^\w\s]"}


def character_svm(cost: float = 1.0) -> Any:
    """LinearSVC on sublinear tf-idf of word 1- and 2-grams and of character 1- to 5-grams."""
    words = TfidfVectorizer(sublinear_tf=True, **WORDS_AND_PAIRS)
    characters = TfidfVectorizer(sublinear_tf=True, analyzer="char", ngram_range=(1, 5))
    return make_pipeline(make_union(words, characters), LinearSVC(C=cost, random_state=0))
