"""The figure of a sweep, of classifiers or of language models."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bursty.report.style import grouped_panels, legend, look, shorten
from bursty.studies.rows import SIZE


def spelt(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def sweep_figure(
    table: pd.DataFrame, model: str, measure: tuple[str, str], size: tuple[str, str]
) -> Figure:
    """A panel for each corpus and parameter. `measure` and `size` are a column and its label."""
    figure, groups = grouped_panels(table, ["corpus", "parameter"])
    for axes, rows in groups:
        parameter = rows["parameter"].iloc[0]
        column, label = size if parameter == SIZE else ("value", parameter)
        places = pd.to_numeric(rows[column], errors="coerce")
        in_order = bool(np.isfinite(places).all())
        if not in_order:
            codes, names = pd.factorize(rows[column].map(spelt))
            places = pd.Series(codes, rows.index)
            axes.set_xticks(range(len(names)), [shorten(name, 14) for name in names])
            axes.set_xlim(-0.5, len(names) - 0.5)
        elif places.min() > 0 and places.max() >= 10 * places.min():
            axes.set_xscale("log")
        elif (places % 1 == 0).all():
            axes.locator_params(axis="x", integer=True)
        rows = rows.assign(place=places).sort_values("place", kind="stable")
        for name in table[model].unique():
            line = rows[(rows[model] == name) & np.isfinite(rows[measure[0]])]
            if line.empty:
                continue
            marks, band = look(name), (line["place"], line["low"], line["high"])
            if in_order and len(line) > 1:
                axes.fill_between(*band, color=marks["color"], alpha=0.15, linewidth=0)
            else:
                axes.vlines(*band, color=marks["color"])
                marks["linestyle"] = "none"
            axes.plot(line["place"], line[measure[0]], **marks)
        axes.set(xlabel=label, ylabel=measure[1])
    legend(figure)
    return figure
