"""Words come in bursts: the multinomial misses it, and the DCM does not."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables, listing, names, wide
from bursty.report.layout import named
from bursty.report.style import grouped_panels, legend, look
from bursty.report.typeset import number

_MODELS = ("multinomial", "dcm")
_MANY_TIMES = 5


def draw_burstiness(bands: pd.DataFrame) -> Figure:
    # Every corpus gets a whole row, even if it has too few words for every band.
    rows = pd.MultiIndex.from_product([bands["corpus"].unique(), bands["band"].unique()])
    complete = rows.to_frame(name=["corpus", "band"]).merge(bands, how="left")
    return _draw(complete, ["corpus", "band"], columns=bands["band"].nunique(), height=1.85)


def draw_word_counts(words: pd.DataFrame) -> Figure:
    quoted = words.assign(word="“" + words["word"] + "”")
    quoted["where"] = quoted["label"].where(quoted["label"] != "", quoted["corpus"])
    return _draw(quoted, ["word", "where"], height=1.9)


def _draw(table: pd.DataFrame, by: list[str], **layout: float) -> Figure:
    figure, groups = grouped_panels(table, by, **layout)
    for axes, rows in groups:
        if rows["count"].isna().all():
            axes.remove()
        else:
            _draw_counts(axes, rows)
            axes.set_xlabel("Count in a document, x")
            axes.set_ylabel("Probability")
    legend(figure, 3)
    return figure


def _draw_counts(axes: Axes, rows: pd.DataFrame) -> None:
    seen = rows[rows["observed"] > 0]
    floor = seen["observed"].min() / 100 if len(seen) else 1e-6
    for model in _MODELS:
        marks = look(model, marker="", linestyle="-" if model == "dcm" else "--")
        axes.plot(rows["count"], rows[model].clip(lower=floor / 1e6), **marks)
    marks = look("observed", linestyle="none", markersize=2.2)
    axes.plot(seen["count"], seen["observed"], **marks)
    last = min(rows["count"].max(), max([10, *(1.5 * seen["count"])]))
    axes.set_xlim(-0.04 * last, 1.04 * last)
    axes.locator_params(axis="x", integer=True, nbins=6)
    axes.set_ylim(floor, 2)
    axes.set_yscale("log")


def show_class_perplexity(table: pd.DataFrame) -> pd.DataFrame:
    decimals = 0 if table["perplexity"].min() >= 100 else 2
    return wide(table, "corpus", "model", "perplexity").round(decimals)


def section(tables: Tables) -> Section:
    perplexity, repeats = tables["class_perplexity"], tables["word_repeats"]
    word = repeats.iloc[0]
    findings = [
        *_perplexities(perplexity),
        *_tails(tables["count_bands"]),
        f"In {word['label'] or named(word['corpus'])}, a document has “{word['word']}” once with "
        f"probability {word['once']:.2g} and twice with {word['twice']:.2g}. Squaring the first, "
        f"as if occurrences were independent, gives {word['independent']:.2g}.",
    ]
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
            Table("Single words, once and twice", repeats, folded=True),
            Table("Documents drawn from each model", tables["urn_samples"], folded=True),
        ],
        findings,
    )


def _tails(bands: pd.DataFrame) -> list[str]:
    """Of the middle band, or the only one."""
    band = bands["band"].unique()[:2][-1]
    tail = bands[(bands["band"] == band) & (bands["count"] >= _MANY_TIMES)]
    sums = tail.groupby("corpus", sort=False)[["observed", *_MODELS]].sum()
    sums = sums[sums["observed"] > 0]
    cases = f"{_MANY_TIMES} to {bands['count'].max()} times in one document"
    if sums.empty:
        return [f"No {band} word occurs {cases}."]
    multinomial, dcm = (
        listing(
            f"{share:.1%} on {named(name)}" for name, share in (sums[m] / sums["observed"]).items()
        )
        for m in _MODELS
    )
    return [
        f"Of the cases in which {band} words occur {cases}, the multinomial expects "
        f"{multinomial}. The DCM expects {dcm}."
    ]


def _perplexities(table: pd.DataFrame) -> list[str]:
    values = table.pivot_table("perplexity", "corpus", "model", sort=False)
    if values.empty:
        return ["Perplexity was not measured: no held-out document has a known word."]
    plain, fair = (values["dcm"] / values[model] for model in ("multinomial", "multinomial-tuned"))

    def on_each(ratios: pd.Series) -> str:
        return listing(f"{number(ratio, 2)} on {named(corpus)}" for corpus, ratio in ratios.items())

    findings = [
        f"The DCM's perplexity as a multiple of the add-one multinomial's is {on_each(plain)}. "
        f"Against the fair baseline, a tuned multinomial, it is {on_each(fair)}."
    ]
    dcm = table[(table["model"] == "dcm") & table["sd"].notna()]
    for row in dcm.to_dict("records"):
        findings[0] += (
            f" Over the splits of {named(row['corpus'])}, the ratio to add-one ranges from "
            f"{row['lowest_ratio']:.3f} to {row['highest_ratio']:.3f}."
        )
    if (fair >= 1).any():
        findings.append(
            f"So on {names(fair.index[fair >= 1])} the DCM, smoothed as published, is no better "
            "a model of unseen documents than a well-smoothed multinomial."
        )
    return findings
