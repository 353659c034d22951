"""What the report is made of. The workflow reads this too, so it imports nothing heavy.

Each key of `STUDIES` names a module of bursty.report.sections, which defines:

- `draw_<figure>(*tables) -> Figure` for each of its figures;
- `section(tables) -> Section`, its part of report.html;
- optionally `show_<table>(table) -> DataFrame`, a typeset table's layout for readers;
- `rank_<table>(tables) -> Ranking` for each of its `ranked` tables;
- optionally `numbers(tables) -> Iterable[Number]`, further macros for numbers.tex.
"""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

PAGE, NUMBERS, SUMMARY = "report.html", "tables/numbers.tex", "summary.txt"
PAGE_TEMPLATE = Path(__file__).with_name("page.html")


class Plot(NamedTuple):
    """A figure, written as figures/<name>.pdf and .png."""

    name: str
    tables: tuple[str, ...]
    caption: str


class Study(NamedTuple):
    """A section of the report, shown if the first of `typeset` has rows."""

    typeset: tuple[str, ...]
    """Tables that are also written as Markdown and LaTeX."""
    plots: tuple[Plot, ...] = ()
    ranked: tuple[str, ...] = ()
    """Those of `typeset` that a paper prints. Their longer form is then <table>_full."""

    @property
    def tables(self) -> list[str]:
        return sorted({*self.typeset, *(table for plot in self.plots for table in plot.tables)})


# In the order of the report.
STUDIES: dict[str, Study] = {
    "verdicts": Study(("replication",)),
    "corpora": Study(("corpora",)),
    "burstiness": Study(
        ("class_perplexity", "word_repeats", "bursty_words"),
        (
            Plot(
                "burstiness",
                ("count_bands",),
                "The probability that a word occurs exactly x times in a document, for common "
                "(the top 500), average (the next 5,000) and rare words (the rest). Each model "
                "is fitted to the whole corpus and given the real document lengths.",
            ),
            Plot(
                "word_counts",
                ("word_counts",),
                "The same for single words. Counts that no document has are left out.",
            ),
        ),
    ),
    "classification": Study(
        ("accuracy", "significance"),
        (
            Plot(
                "accuracy",
                ("accuracy",),
                "Test accuracy with 95% intervals: Nadeau and Bengio's over random splits, "
                "Wilson's on a fixed split.",
            ),
        ),
        ranked=("accuracy",),
    ),
    "splits": Study(("splits",)),
    "sweeps": Study(
        ("sweep",),
        (
            Plot(
                "sweep",
                ("sweep",),
                "Test accuracy against training size or a parameter, with 95% intervals. Every "
                "point is tested on the same documents.",
            ),
        ),
    ),
    "mistakes": Study(
        ("accuracy_by_length",),
        (
            Plot(
                "accuracy_by_length",
                ("accuracy_by_length",),
                "Accuracy on test documents cut to their first words. Bands are one standard "
                "deviation over splits.",
            ),
            Plot(
                "calibration",
                ("calibration",),
                "How often a prediction is right, against the probability given to it. The "
                "diagonal is perfect. Bins of fewer than ten predictions are left out.",
            ),
            Plot(
                "confusion",
                ("confusion", "accuracy"),
                "Where the most accurate model puts each class's test documents; at most the 20 "
                "largest classes are shown.",
            ),
        ),
    ),
    "clustering": Study(
        ("clustering",),
        (
            Plot(
                "clustering",
                ("clustering",),
                "Normalised mutual information (NMI) of clusters and classes: the mean and the "
                "range over runs.",
            ),
        ),
        ranked=("clustering",),
    ),
    "similarity": Study(
        ("similarity",),
        (
            Plot(
                "similarity",
                ("similarity",),
                "Each method's precision less that of tf-idf cosine on the same "
                "queries, with 95% intervals.",
            ),
        ),
        ranked=("similarity",),
    ),
    "smoothing": Study(
        ("perplexity", "perplexity_differences"),
        (
            Plot(
                "perplexity",
                ("perplexity",),
                "Test perplexity against order, tuned where a method has been; lower is better. "
                "Each right panel enlarges the best n-gram models. MLE is left out.",
            ),
            Plot(
                "learning_curve",
                ("learning_curve",),
                "Test cross-entropy less Jelinek-Mercer's against training size, with 95% "
                "paired-bootstrap intervals; lower is better. Additive smoothing is off the scale.",
            ),
        ),
        ranked=("perplexity",),
    ),
    "perplexity_sweeps": Study(
        ("perplexity_sweep",),
        (
            Plot(
                "perplexity_sweep",
                ("perplexity_sweep",),
                "Test perplexity against training size or a parameter, with 95% bootstrap "
                "intervals; lower is better.",
            ),
        ),
    ),
    "adaptive": Study(
        ("adaptive",),
        (
            Plot(
                "adaptive",
                ("adaptive",),
                "The adaptive model's test perplexity relative to modified Kneser-Ney's, on "
                "words that are new to the document and on words that it has already used.",
            ),
        ),
    ),
    "ablation": Study(
        ("ablation",),
        (
            Plot(
                "ablation",
                ("ablation",),
                "Test perplexity relative to modified Kneser-Ney's as the adaptive model's "
                "parts are added from top to bottom; lower is better.",
            ),
        ),
    ),
    "markov": Study(
        ("markov",),
        (
            Plot(
                "markov",
                ("markov",),
                "The probability of a vowel in Eugene Onegin, as Markov published it and as "
                "counted here.",
            ),
        ),
    ),
    "shannon": Study(
        ("shannon",),
        (
            Plot(
                "shannon",
                ("shannon",),
                "Held-out bits per character under modified Kneser-Ney. Word models also pay for "
                "spelling the words they do not know.",
            ),
        ),
    ),
    "sparsity": Study(
        ("sparsity",),
        (
            Plot(
                "sparsity",
                ("sparsity",),
                "Test n-grams absent from the training text, and test sentences that maximum "
                "likelihood therefore calls impossible.",
            ),
        ),
    ),
    "chomsky": Study(
        ("chomsky",),
        (
            Plot(
                "chomsky",
                ("chomsky_runs",),
                "How much likelier each tuned bigram finds the sentence than its reversal. The "
                "aggregate bigram has a point for each random start.",
            ),
        ),
    ),
    "good_sentences": Study(
        ("good_sentences",),
        (
            Plot(
                "good_sentences",
                ("good_sentences",),
                "How often a test sentence outscores its scrambled version, against perplexity, "
                "with 95% Wilson intervals. Methods off the scale are named above each panel.",
            ),
        ),
    ),
}


def available(tables: Collection[str]) -> dict[str, Study]:
    """The studies, cut down to what can be made from `tables`."""
    found = {
        name: Study(
            tuple(table for table in study.typeset if table in tables),
            tuple(plot for plot in study.plots if all(table in tables for table in plot.tables)),
            tuple(table for table in study.ranked if table in tables),
        )
        for name, study in STUDIES.items()
    }
    return {name: study for name, study in found.items() if study.typeset or study.plots}
