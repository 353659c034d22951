"""From a folder of tidy tables to figures and typeset tables."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pandas as pd

from bursty.report import style, typeset
from bursty.report.catalogue import available
from bursty.runtime.outputs import PathLike, atomic_write
from bursty.tables import read_table


def read_tables(paths: Iterable[PathLike]) -> dict[str, pd.DataFrame]:
    return {Path(path).stem: read_table(path) for path in paths}


def study_module(study: str) -> ModuleType:
    return import_module(f"bursty.report.sections.{study}")


def render_study(study: str, paths: Iterable[PathLike], results: PathLike) -> None:
    """Write a study's figures/*.{pdf,png} and tables/*.{md,tex} under `results`."""
    tables = read_tables(paths)
    module = study_module(study)
    parts = available(tables)[study]
    for name in parts.typeset:
        show = getattr(module, f"show_{name}", None)
        shown = show(tables[name]) if show and len(tables[name]) else tables[name]
        for suffix, text in (("md", typeset.markdown(shown)), ("tex", typeset.latex(shown))):
            with atomic_write(Path(results, "tables", f"{name}.{suffix}")) as stream:
                stream.write(text.encode())
    for plot in parts.plots:
        sources = [tables[name] for name in plot.tables]
        with style.styled("".join(map(_text_of, sources))):
            if sources[0].empty:
                figure = style.notice(f"Not run: {plot.tables[0]}.csv has no rows.")
            else:
                figure = getattr(module, f"draw_{plot.name}")(*sources)
            style.save(figure, Path(results, "figures"), plot.name)


def _text_of(table: pd.DataFrame) -> str:
    return "".join(map(str, table.select_dtypes(exclude="number").to_numpy().flat))
