"""Words come in bursts: the multinomial misses it, and the DCM does not."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables, listing, wide
from bursty.report.style import grouped_panels, legend, look
from bursty.report.typeset import number

_MODELS = ("multinomial", "dcm")
_MANY_TIMES = 5


def draw_burstiness(bands: pd.DataFrame) -> Figure:
    # Every corpus gets a whole row, even if it has too few words for every band.
    rows = pd.MultiIndex.from_product([bands["corpus"].unique(), bands["band"].unique()])
    complete = rows.to_frame(name=["corpus", "band"]).merge(bands, how="left")
    return _draw(complete, ["corpus", "band"], columns=bands["band"].nunique(), height=1.75)


def draw_word_counts(words: pd.DataFrame) -> Figure:
    named = words.assign(word="“" + words["word"] + "”")
    named["where"] = named["label"].where(named["label"] != "", named["corpus"])
    return _draw(named, ["word", "where"], height=1.9)


def _draw(table: pd.DataFrame, by: list[str], **layout: float) -> Figure:
    figure, groups = grouped_panels(table, by, **layout)
    for axes, rows in groups:
        if rows["count"].isna().all():
            axes.remove()
        else:
            _draw_counts(axes, rows)
            axes.set_xlabel("Occurrences in a document, x")
            axes.set_ylabel("Probability")
    legend(figure, 3)
    return figure


def _draw_counts(axes: Axes, rows: pd.DataFrame) -> None:
    seen = rows[rows["observed"] > 0]
    floor = seen["observed"].min() / 100 if len(seen) else 1e-6
    for model in _MODELS:
        marks = look(model) | {"marker": "", "linestyle": "-" if model == "dcm" else "--"}
        axes.plot(rows["count"], rows[model].clip(lower=floor / 1e6), **marks)
    marks = look("observed") | {"linestyle": "none", "markersize": 2.2}
    axes.plot(seen["count"], seen["observed"], **marks)
    axes.set_ylim(floor, 2)
    axes.set_yscale("log")


def show_class_perplexity(table: pd.DataFrame) -> pd.DataFrame:
    return wide(table, "corpus", "model", "perplexity")


def section(tables: Tables) -> Section:
    perplexity, repeats = tables["class_perplexity"], tables["word_repeats"]
    findings = [*_tails(tables["count_bands"]), *_perplexities(perplexity)]
    for row in repeats.to_dict("records"):
        findings.append(
            f"In {row['label'] or row['corpus']}, a document has “{row['word']}” once with "
            f"probability {row['once']:.2g} and twice with {row['twice']:.2g}; the square of the "
            f"first is {row['independent']:.2g}."
        )
    return Section(
        "Burstiness",
        "Once a word has appeared in a document, is it likely to come again?",
        [
            Table(
                "Per-word perplexity of held-out documents under their own class's model; lower is "
                "better. The multinomial is add-one; the tuned one's pseudocount is fitted.",
                show_class_perplexity(perplexity),
            ),
            Table(
                "The most and least bursty words. Adaptation is the chance that a document with "
                "the word has it again; expected is that chance under the multinomial.",
                tables["bursty_words"],
                folded=True,
            ),
            Table("Documents drawn from each model", tables["urn_samples"], folded=True),
        ],
        findings,
    )


def _tails(bands: pd.DataFrame) -> list[str]:
    """Of each corpus's middle band, or its only one."""
    findings = []
    for corpus, rows in bands.groupby("corpus", sort=False):
        band = rows["band"].unique()[:2][-1]
        tail = rows[(rows["band"] == band) & (rows["count"] >= _MANY_TIMES)]
        observed = tail["observed"].sum()
        if observed > 0:
            multinomial, dcm = (f"{tail[model].sum() / observed:.1%}" for model in _MODELS)
            findings.append(f"{multinomial} and {dcm} on {corpus} ({band} words)")
    if not findings:
        return [f"No word of the bands compared occurs {_MANY_TIMES} times in one document."]
    return [
        f"Of the observed cases of a word occurring {_MANY_TIMES} to {bands['count'].max()} times "
        f"in a document, the multinomial and the DCM predict {'; '.join(findings)}."
    ]


def _perplexities(table: pd.DataFrame) -> list[str]:
    values = table.pivot_table("perplexity", "corpus", "model", sort=False)
    if values.empty:
        return ["Perplexity was not measured: no held-out document has a known word."]
    plain, fair = (values["dcm"] / values[model] for model in ("multinomial", "multinomial-tuned"))

    def on_each(ratios: pd.Series) -> str:
        return listing(f"{number(ratio, 2)} on {corpus}" for corpus, ratio in ratios.items())

    findings = [
        f"The DCM's perplexity as a multiple of the add-one multinomial's is {on_each(plain)}. "
        f"Against the fair baseline, a tuned multinomial, it is {on_each(fair)}."
    ]
    if (fair >= 1).any():
        findings.append(
            f"So on {listing(fair.index[fair >= 1])} the DCM, smoothed as published, is no better "
            "a model of unseen documents than a well-smoothed multinomial."
        )
    return findings
