"""What holds for models of every kind."""

import inspect
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest

import bursty
from bursty import AdaptiveModel, BurstyError, Mixture, NgramModel

STORED = Path(__file__).parent / "stored" / "version-1"
FILES = sorted(path.name for path in STORED.iterdir() if path.suffix != ".json")
CLASSES = [
    getattr(bursty, name) for name in bursty.__all__ if name[0].isupper() and "Error" not in name
]
TEXTS = ["the tea and the jam", "the rye", "jam and tea"]


def answers(model):
    return model.predict_proba if hasattr(model, "classes_") else model.score


@pytest.mark.parametrize("name", FILES)
def test_a_loaded_model_is_immune_to_its_file(name, tmp_path):
    path = Path(shutil.copyfile(STORED / name, tmp_path / name))
    model = bursty.load(path)
    before = pickle.dumps(model)
    with open(path, "r+b") as file:
        file.write(bytes(path.stat().st_size))
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("name", ["ngram.lm", "adaptive.lm"])
def test_mapping_gives_the_same_scores(name):
    mapped = bursty.load(STORED / name, mapped=True)
    assert mapped.score_tokens(TEXTS[0]) == bursty.load(STORED / name).score_tokens(TEXTS[0])


@pytest.mark.parametrize("name", FILES)
def test_every_method_of_a_used_model_pickles_and_shows_its_signature(name):
    model = bursty.load(STORED / name)
    answers(model)(TEXTS)
    if name.endswith(".lm"):
        model.score(TEXTS[0]), model.sample(seed=0, max_length=2)
    public = [each for each in dir(model) if each[0] != "_" and hasattr(model, each)]
    for each in public:
        if callable(method := getattr(model, each)) and not each.endswith("_request"):
            names = list(inspect.signature(method).parameters)
            assert list(inspect.signature(pickle.loads(pickle.dumps(method))).parameters) == names
            assert "args" not in names


@pytest.mark.parametrize("name", ["ngram.lm", "adaptive.lm", "dcm.model", "ngram.model"])
def test_joblibs_read_only_arrays_give_the_same_answers(name, tmp_path):
    method = answers(bursty.load(STORED / name))
    expected = method(TEXTS)
    joblib.dump(method, tmp_path / "method")
    np.testing.assert_array_equal(joblib.load(tmp_path / "method", mmap_mode="r")(TEXTS), expected)


def test_a_copy_is_refitted_with_the_same_options():
    model = NgramModel(2, "additive", min_count=2, prune=[0, 1], pseudocount=0.1).fit(TEXTS)
    assert pickle.loads(pickle.dumps(model.fit))(TEXTS).next(top=0) == model.next(top=0)


def test_a_mixture_pickles():
    mixture = Mixture([NgramModel(order).fit(TEXTS) for order in (1, 2)])
    assert pickle.loads(pickle.dumps(mixture.perplexity))(TEXTS) == mixture.perplexity(TEXTS)


@pytest.mark.parametrize("kind", [each for each in CLASSES if each is not Mixture])
def test_an_unfitted_model_answers_hasattr_and_pickles(kind):
    model = pickle.loads(pickle.dumps(kind()))
    assert not any(hasattr(model, name) for name in ("vocabulary", "backoff", "classes_"))
    assert "fit" in dict(inspect.getmembers(model))


@pytest.mark.parametrize("kind", [NgramModel, AdaptiveModel])
@pytest.mark.parametrize("method", ["score", "next", "perplexity"])
def test_an_unfitted_model_says_so(kind, method):
    with pytest.raises(BurstyError, match="not fitted"):
        getattr(kind(), method)("tea")


@pytest.mark.parametrize("tokenizer", ["whitespace", "words", "characters"])
@pytest.mark.parametrize("context", ["the </s>", "the </s> ", "<s> the <s>"])
def test_a_context_that_ends_in_a_boundary_opens_a_sentence(tokenizer, context):
    model = NgramModel(3, tokenizer=tokenizer).fit(TEXTS)
    assert model.next(context) == model.next("") != model.next("the")
    assert model.sample(3, 0, context) == model.sample(3, 0)


def test_loading_a_classifier_imports_no_language_model():
    code = "import sys, bursty; bursty.load(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, STORED / "dcm.model"]
    assert "bursty.lm.base" not in subprocess.check_output(command, text=True).split()
