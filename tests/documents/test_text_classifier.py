import numpy as np
import pytest

from bursty import BurstyError, DCMClassifier, TextClassifier
from bursty.documents.classifiers.registry import CLASSIFIER_NAMES
from tests.documents.samples import texts_and_labels

NEW = ["PEAR, plum!", "a hammer and a saw\nsaw", "Regen", "жук", ""]


@pytest.fixture(scope="module", params=CLASSIFIER_NAMES)
def classifier(request):
    return TextClassifier(request.param).fit(*texts_and_labels())


def test_a_saved_model_holds_its_tokenizer_and_changes_no_score(classifier, tmp_path):
    classifier.save(tmp_path / "model")
    loaded = TextClassifier.load(tmp_path / "model")
    assert loaded.predict(NEW)[:3].tolist() == ["fruit", "007", "Wetter"]
    assert (loaded.class_scores(NEW) == classifier.class_scores(NEW)).all()
    assert loaded.top_words() == classifier.top_words()


@pytest.mark.filterwarnings("error")
def test_an_explanation_adds_up_to_the_log_odds(classifier):
    for text, row in zip(NEW, classifier.predict_log_proba(NEW), strict=True):
        why = classifier.explain(text)
        best, second = np.sort(row)[::-1][:2]
        assert why.probability == pytest.approx(np.exp(best))
        assert why.bias + sum(each.weight for each in why.words) == pytest.approx(best - second)
    why = classifier.explain("a saw, a saw and an unseen word")
    assert (why.label, why.words[0][:2]) in {("007", ("saw", 2)), ("007", ("a", 2))}
    if classifier.model != "dcm-mix":
        assert {each.word for each in why.words} == {"a", "saw", "and"}
    assert why.words[0].weight > 0


def test_top_words_are_the_classs_own(classifier):
    top = classifier.top_words(2)
    assert set(top["fruit"]) == {"pear", "plum"}
    assert "saw" in top["007"]


def test_documents_without_known_words_are_reported(classifier, caplog):
    classifier.predict(NEW)
    assert "2 of 5 documents have no word" in caplog.text


def test_bad_calls_are_refused(classifier):
    with pytest.raises(BurstyError, match="a list or one column of texts"):
        classifier.predict("pear")
    with pytest.raises(BurstyError, match="one label for each of the 2"):
        TextClassifier(classifier.model).fit(["a", "b"], ["x", "y", "z"])


def test_texts_may_be_an_iterator(classifier):
    texts, labels = texts_and_labels()
    again = TextClassifier(classifier.model).fit(iter(texts), labels)
    assert (again.class_scores(iter(NEW)) == classifier.class_scores(NEW)).all()


@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_missing_label_is_not_a_class(missing):
    labels = ["a", "b", missing]
    with pytest.raises(BurstyError, match="position 2 is missing"):
        TextClassifier().fit(["x", "y", "z"], labels)
    with pytest.raises(BurstyError, match="position 2 is missing"):
        DCMClassifier().fit(np.eye(3), labels)


def test_settings_from_numpy_or_a_set_are_saved(tmp_path):
    classifier = TextClassifier("ngram", min_count=np.int64(2), stop_words={"the", "a"})
    classifier.fit(*texts_and_labels()).save(tmp_path / "model")
    loaded = TextClassifier.load(tmp_path / "model")
    assert (loaded.min_count, loaded.stop_words) == (2, ["a", "the"])
    refitted = loaded.fit(*texts_and_labels())
    assert (refitted.class_scores(NEW) == classifier.class_scores(NEW)).all()


def test_what_would_be_misread_or_ignored_is_refused():
    with pytest.raises(BurstyError, match="give a list"):
        TextClassifier().fit({"1": "x", "2": "y"}, ["a", "b"])
    with pytest.raises(BurstyError, match="put a Vectorizer in a pipeline"):
        TextClassifier(tokenizer=str.split).fit(*texts_and_labels())
    with pytest.raises(BurstyError, match="not in `parameters`"):
        TextClassifier("ngram", {"tokenizer": "characters"}).fit(*texts_and_labels())
