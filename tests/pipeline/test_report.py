"""The default target's report, and Snakemake's own, on a user's corpus."""

import pytest

from tests.pipeline.running import snakemake


@pytest.mark.slow
def test_a_run_names_the_leak_and_captions_its_figures(bursty, cases, tmp_path):
    leaky = {"task": "classification", "path": str(cases / "leaks/headers.csv")}
    config = {
        "run_on": ["leaky"],
        "corpora": {"leaky": leaky | {"protocol": {"splits": 2}}},
        "classification": {"models": ["dcm"]},
        "clustering": {"runs": 1},
    }
    snakemake(tmp_path, config)
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert "give the label away: “garage” for garage and “garden” for garden" in page

    # Once the folder has been redrawn in another style, a run leaves no figure in that style.
    figure = tmp_path / "results/figures/accuracy.pdf"
    drawn = figure.read_bytes()
    assert bursty("report", tmp_path, "--style", "acl").status == 0
    assert figure.read_bytes() != drawn
    snakemake(tmp_path, config)
    assert figure.read_bytes() == drawn

    snakemake(tmp_path, config, f"--report={tmp_path / 'snakemake.html'}")
    assert "Test accuracy with 95% intervals" in (tmp_path / "snakemake.html").read_text("utf-8")


def test_words_of_a_misspelt_corpus_are_refused(tmp_path):
    config = {
        "run_on": ["own"],
        "corpora": {"own": {"task": "classification", "path": __file__}},
        "burstiness": {"words": {"onw": []}},
    }
    assert "burstiness.words.onw" in snakemake(tmp_path, config, "-n", fails=True)
