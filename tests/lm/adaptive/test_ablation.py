"""The study and its report sections."""

import pandas as pd
import pytest

from bursty import AdaptiveModel, NgramModel
from bursty.report.sections import ablation as ablation_section
from bursty.report.sections import adaptive as adaptive_section
from bursty.studies.adaptive import ablation
from bursty.studies.lm_scores import SplitCorpus
from bursty.studies.repeats import perplexity_by_repetition, repeats
from bursty.text.store import tokenize


def test_repeats_are_within_a_document():
    store = tokenize(["a b a", "b\nb"])
    words = store.tokens >= 3
    assert repeats(store)[words].tolist() == [False, False, True, False, True]


def test_the_ablation_runs_from_the_base_to_the_whole_model(train, unseen):
    text = tokenize(train[:40])
    valid, test = (tokenize(part, vocabulary=text.vocabulary) for part in (unseen[:5], unseen[5:]))
    corpus, model = SplitCorpus("toy", text, valid, test), AdaptiveModel(3).fit(text, valid)
    steps = ablation(corpus, 3)
    models = {"n-gram": NgramModel(3).fit(text), "adaptive": model}
    ends = [one.perplexity(test) for one in models.values()]
    assert steps["perplexity"].iloc[[0, -1]].tolist() == pytest.approx(ends)
    assert steps["perplexity"].is_unique
    assert "adding word urns" in ablation_section.section({"ablation": steps}).findings[0]
    (axes,) = ablation_section.draw_ablation(steps).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == steps["model"].tolist()

    scores = [(name, one.log10_probabilities(test)) for name, one in models.items()]
    table = perplexity_by_repetition("toy", test, scores)
    assert table["perplexity"].tolist() == pytest.approx(ends)
    (finding,) = adaptive_section.section({"adaptive": table}).findings
    assert f"{1 - ends[1] / ends[0]:.0%} lower" in finding
    assert "interval" not in finding

    rows = [
        ("toy", "katz", "modified-kneser-ney", 0.2, 0.1, 0.3),
        ("toy", "adaptive", "katz", -3.5, -4, -3),
        ("toy", "adaptive", "modified-kneser-ney", -1.5, -2, -1),
    ]
    columns = ["corpus", "method", "baseline", "difference", "low", "high"]
    tables = {"adaptive": table, "perplexity_differences": pd.DataFrame(rows, columns=columns)}
    section = adaptive_section.section(tables)
    assert "(95% interval: 50% lower to 75% lower)" in section.findings[0]
    assert section.tables[1].rows["difference"].tolist() == [-3.5, -1.5]
