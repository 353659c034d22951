"""report.html: one self-contained page."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.image import imread

from bursty import __version__
from bursty.report import style, typeset
from bursty.report.catalogue import PAGE_TEMPLATE, STUDIES, Plot, available
from bursty.report.folder import adopt, files_of, take_over
from bursty.report.render import read_tables, render_study, study_module
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike, atomic_write
from bursty.tables import write_table

_PIXELS_PER_INCH = 125  # on screen, 8-point labels then match the text of the tables


def write_study(tables: Mapping[str, pd.DataFrame], results: Path, maker: str) -> None:
    """Write `tables` and their report in place of what the command `maker` last wrote there."""
    names = [f"tables/{name}.csv" for name in tables]
    take_over(results, maker, [*names, *_report_files(list(tables))])
    for table, name in zip(tables.values(), names, strict=True):
        write_table(table, results / name)
    write_report([results / name for name in names], results)


def redraw(tables: Path, results: Path) -> None:
    """The report of a folder of tables, beside them or in a folder that holds no other study."""
    paths = sorted(tables.glob("*.csv"))
    names = [path.stem for path in paths]
    if not available(names):
        raise BurstyError(f"{tables}: holds none of the pipeline's CSV tables")
    if tables.resolve() != (results / "tables").resolve():
        take_over(results, "`python -m bursty.report`", _report_files(names))
    else:
        adopt(results, _report_files(names))
    write_report(paths, results)


def _report_files(tables: list[str]) -> list[str]:
    studies = available(tables).values()
    return ["report.html", *(name for study in studies for name in files_of(study))]


def write_report(paths: Sequence[Path], results: PathLike) -> None:
    """Write every figure and typeset table that can be made from these tables, and the page."""
    for name, study in available([path.stem for path in paths]).items():
        render_study(name, [path for path in paths if path.stem in study.tables], results)
    write_page(paths, results)


def write_page(paths: Iterable[PathLike], results: PathLike) -> None:
    """Write `results`/report.html from tables, and the figures already drawn from them."""
    every_table = read_tables(paths)
    tables = {name: table for name, table in every_table.items() if len(table)}
    sections = [
        {
            "name": name,
            **study_module(name).section(tables)._asdict(),
            "figures": [
                _embedded(plot, Path(results, "figures"))
                for plot in study.plots
                if plot.tables[0] in tables and every_table.keys() >= set(plot.tables)
            ],
            "sources": [table for table in study.tables if table in tables],
        }
        for name, study in STUDIES.items()
        if study.typeset[0] in tables
    ]
    templates = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.from_string(PAGE_TEMPLATE.read_text("utf-8")).render(
        sections=sections, cells=typeset.cells, version=__version__
    )
    with atomic_write(Path(results, "report.html")) as stream:
        stream.write(page.encode())


def _embedded(plot: Plot, folder: Path) -> dict[str, Any]:
    path = folder / f"{plot.name}.png"
    inches = imread(path).shape[1] / style.DOTS_PER_INCH
    return {
        "name": plot.name,
        "caption": plot.caption,
        "content": base64.b64encode(path.read_bytes()).decode(),
        "width": round(inches * _PIXELS_PER_INCH),
        "wide": inches > style.COLUMN + 0.1,
    }
