"""Where classifiers go wrong: short documents, overconfidence and confused classes."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from bursty.report.blocks import Section, Table, Tables, listing, wide
from bursty.report.layout import SMALLEST_POINTS, named
from bursty.report.style import GREY, grouped_panels, label, legend, look, shorten
from bursty.report.typeset import number

_SHOWN_CLASSES = 20
_SMALLEST_BIN = 10
_FEW_WORDS = 4


def draw_accuracy_by_length(table: pd.DataFrame) -> Figure:
    figure, groups = grouped_panels(table)
    for axes, rows in groups:
        for model, line in rows.groupby("model", sort=False):
            marks = look(str(model), markersize=3.5, linewidth=0.9)
            axes.plot(line["words"], line["accuracy"], **marks)
            band = line["accuracy"] - line["sd"], line["accuracy"] + line["sd"]
            axes.fill_between(line["words"], *band, color=marks["color"], alpha=0.12, linewidth=0)
        axes.set_xscale("log")
        axes.set_xticks(rows["words"].unique(), map(str, rows["words"].unique()))
        axes.minorticks_off()
        axes.set(xlabel="Document length (words)", ylabel="Accuracy (share of documents)")
    legend(figure)
    return figure


def draw_calibration(table: pd.DataFrame) -> Figure:
    figure, groups = grouped_panels(table)
    for axes, rows in groups:
        axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=0.8)
        for model, line in rows[rows["documents"] >= _SMALLEST_BIN].groupby("model", sort=False):
            marks = look(str(model), markersize=3.5, linewidth=0.9)
            axes.plot(line["confidence"], line["accuracy"], **marks)
        axes.set(
            xlabel="Probability of the predicted class", ylabel="Accuracy (share of documents)"
        )
    legend(figure)
    return figure


def draw_confusion(confusion: pd.DataFrame, accuracy: pd.DataFrame) -> Figure:
    best = _of_best_models(confusion, accuracy)
    classes = min(best.groupby("corpus")["true"].nunique().max(), _SHOWN_CLASSES)
    figure, groups = grouped_panels(best, height=1.5 + 0.1 * classes)
    for axes, rows in groups:
        mesh = _draw_matrix(axes, rows)
    figure.set_figheight(figure.get_figheight() + 0.5)
    figure.colorbar(
        mesh,
        ax=[axes for axes, _ in groups],
        location="bottom",
        aspect=50,
        pad=0.02,
        ticks=[0, 0.02, 0.1, 0.25, 0.5, 1],
        format="{x:g}",
        label="Share of the true class",
    ).solids.set(rasterized=False, edgecolor="face")  # type: ignore[union-attr]
    return figure


def _draw_matrix(axes: Axes, rows: pd.DataFrame) -> QuadMesh:
    counts = rows.pivot(index="true", columns="predicted", values="documents")
    sizes = counts.sum(axis=1)
    classes = sizes.nlargest(_SHOWN_CLASSES).index.sort_values()
    shares = counts.div(sizes, axis=0).reindex(index=classes, columns=classes).fillna(0)
    places = range(1, len(classes) + 1)
    mesh = axes.pcolormesh(places, places, shares, cmap="Blues", norm=PowerNorm(0.5, 0, 1))
    labels = [f"{shorten(name, 24)} {place:2}" for place, name in enumerate(classes, 1)]
    axes.set_yticks(places, labels, fontsize=SMALLEST_POINTS)
    axes.set_xticks(places[:: 1 if len(classes) <= 12 else 2])
    axes.tick_params(length=0)
    axes.invert_yaxis()
    axes.grid(False)
    axes.set(xlabel=f"Predicted by\n{label(rows['model'].iloc[0])}", ylabel="True class")
    return mesh


def _of_best_models(confusion: pd.DataFrame, accuracy: pd.DataFrame) -> pd.DataFrame:
    best = accuracy.loc[accuracy.groupby("corpus")["accuracy"].idxmax(), ["corpus", "model"]]
    return confusion.merge(best)


def show_accuracy_by_length(table: pd.DataFrame) -> pd.DataFrame:
    return wide(table, ["corpus", "model"], "words", "accuracy")


def section(tables: Tables) -> Section:
    by_length, accuracy = tables["accuracy_by_length"], tables["accuracy"]
    return Section(
        "Mistakes",
        "How do the classifiers fare on a few words, and can their probabilities be trusted?",
        [
            Table(
                "Calibration error: the mean gap between stated probability and accuracy",
                wide(accuracy, "model", "corpus", "calibration_error"),
            ),
            Table("Accuracy by words kept", show_accuracy_by_length(by_length), folded=True),
        ],
        list(_findings(by_length, accuracy, tables["confusion"])),
    )


def _findings(
    by_length: pd.DataFrame, accuracy: pd.DataFrame, confusion: pd.DataFrame
) -> Iterator[str]:
    short = by_length[by_length["words"] == _FEW_WORDS]
    yield f"The best accuracy from {_FEW_WORDS} words is {_extreme(short, 'accuracy', -1)}."
    if accuracy["calibration_error"].notna().any():
        yield (
            f"The smallest calibration error is {_extreme(accuracy, 'calibration_error', 0)}; "
            f"the largest is {_extreme(accuracy, 'calibration_error', -1)}."
        )
    best = _of_best_models(confusion, accuracy)
    wrong = best[best["true"] != best["predicted"]]
    commonest = wrong.loc[wrong.groupby("corpus", sort=False)["documents"].idxmax()]
    if len(commonest):
        pairs = (
            f"“{row['true']}” for “{row['predicted']}” on {named(row['corpus'])}"
            for row in commonest.to_dict("records")
        )
        yield f"The most accurate model's commonest mistake is to take {listing(pairs)}."


def _extreme(table: pd.DataFrame, column: str, place: int) -> str:
    """For each corpus, the value and the model at `place` in rising order."""
    rows = (
        rows.sort_values(column, kind="stable").iloc[place]
        for _, rows in table.dropna(subset=column).groupby("corpus", sort=False)
    )
    return listing(
        f"{number(row[column], 3)} on {named(row['corpus'])} ({named(row['model'])})"
        for row in rows
    )
