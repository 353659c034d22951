import math

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from bursty import BurstyError, NgramClassifier, NgramModel
from bursty.documents.saving import load_classifier, save_classifier
from bursty.text.store import tokenize

TEXTS = [
    "dog bites man",
    "the dog bites a man",
    "a dog bites",
    "man bites dog",
    "a man bites the dog",
]
LABELS = ["dull", "dull", "dull", "news", "news"]


def test_scores_are_bayes_rule_over_one_vocabulary():
    words, tested = ["dog", "bites", "man", "the", "a"], "the man bites\na dog"
    models = [
        NgramModel(2, "kneser-ney", vocabulary=words).fit(part) for part in (TEXTS[:3], TEXTS[3:])
    ]
    expected = [math.log(10) * model.score(tested) for model in models] + np.log([0.6, 0.4])
    assert NgramClassifier().fit(TEXTS, LABELS).class_scores([tested])[0] == pytest.approx(expected)


def test_word_order_decides_in_a_grid_search():
    search = GridSearchCV(NgramClassifier(), {"order": [1, 2]}, cv=2, error_score="raise")
    search.fit(TEXTS * 2, LABELS * 2)
    assert search.predict(["dog bites man", "man bites dog"]).tolist() == ["dull", "news"]


def test_words_that_only_the_test_documents_have_change_nothing(tmp_path):
    store = tokenize([*TEXTS, "cat bites dog and hen"], "words")
    from_store = NgramClassifier().fit(store.select(np.arange(5)), LABELS)
    save_classifier(from_store, tmp_path / "model")
    expected = NgramClassifier().fit(TEXTS, LABELS).class_scores(["cat bites dog and hen"])
    assert (load_classifier(tmp_path / "model").class_scores(store)[5:] == expected).all()


def test_a_class_without_words_and_an_empty_document():
    model = NgramClassifier().fit([*TEXTS, ""], [*LABELS, "silent"])
    assert model.predict_proba([""])[0] == pytest.approx([3 / 6, 2 / 6, 1 / 6])
    assert model.predict(["dog bites man"]).tolist() == ["dull"]


def test_a_note_is_given_once_for_all_classes(caplog):
    NgramClassifier().fit(list("abcdef"), list("uvwxyz"))
    assert len(caplog.messages) == 1 and "fell back" in caplog.text


def test_bad_requests_are_refused():
    with pytest.raises(BurstyError, match="no class can produce"):
        NgramClassifier(smoothing="mle").fit(TEXTS, LABELS)
    with pytest.raises(BurstyError, match="a list or one column"):
        NgramClassifier().fit(np.eye(2), [0, 1])
    with pytest.raises(BurstyError, match="tokenize both alike"):
        NgramClassifier().fit(TEXTS, LABELS).predict(tokenize(TEXTS, "characters"))
