import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer

from bursty import BurstyError, Vectorizer

TEXTS = ["The kettle, the KETTLE!\nA stove", "", "naïve stove 42 stove", "the cup"]


def test_counts_equal_scikit_learns():
    ours, theirs = Vectorizer(min_length=2).fit(TEXTS), CountVectorizer().fit(TEXTS)
    order = np.argsort(ours.get_feature_names_out())
    assert list(ours.get_feature_names_out()[order]) == list(theirs.get_feature_names_out())
    texts = [*TEXTS, "unseen kettle"]
    assert (ours.transform(texts)[:, order] != theirs.transform(texts)).nnz == 0
    assert (clone(ours).fit_transform(TEXTS) != ours.transform(TEXTS)).nnz == 0


@pytest.mark.parametrize("stop_words", ["english", ["The"]])
def test_stop_words_and_rare_words_go(stop_words):
    fitted = Vectorizer(min_count=2, stop_words=stop_words).fit(pd.Series(TEXTS))
    restored = pickle.loads(pickle.dumps(fitted))
    assert list(restored.get_feature_names_out()) == ["kettle", "stove"]
    assert restored.transform(["stove stove"]).toarray().tolist() == [[0, 2]]


@pytest.mark.parametrize("documents", ["one string", pd.DataFrame({"text": TEXTS}), ["", "?"]])
def test_what_is_not_a_list_of_texts_is_refused(documents):
    with pytest.raises(BurstyError):
        Vectorizer().fit(documents)
