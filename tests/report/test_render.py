import os
import subprocess
import sys
from importlib import import_module

import pandas as pd
import pytest

from bursty.report import style
from bursty.report.catalogue import STUDIES, available
from bursty.report.render import render_study
from bursty.report.sections.classification import fair_baseline
from bursty.tables import write_table


def test_the_catalogue_matches_the_modules():
    for name, study in STUDIES.items():
        members = vars(import_module(f"bursty.report.sections.{name}"))
        drawn = {member for member in members if member.startswith("draw_")}
        assert drawn == {f"draw_{plot.name}" for plot in study.plots} and "section" in members
    names = [plot.name for study in STUDIES.values() for plot in study.plots]
    assert len(names) == len(set(names))


def test_another_process_on_another_day_writes_the_same_bytes(report, tmp_path):
    (tmp_path / "matplotlibrc").write_text("font.size: 30\nlines.linewidth: 9\n")
    changes = {"SOURCE_DATE_EPOCH": "1", "PYTHONHASHSEED": "7", "MATPLOTLIBRC": str(tmp_path)}
    command = [sys.executable, "-m", "bursty.report", report.folder / "tables", tmp_path / "again"]
    subprocess.run(command, env=os.environ | changes, check=True, capture_output=True)
    made = [path for path in (tmp_path / "again").rglob("[!.]*") if path.is_file()]
    assert {path.suffix for path in made} == {".pdf", ".png", ".md", ".tex", ".html", ".txt"}
    for path in made:
        first = report.folder / path.relative_to(tmp_path / "again")
        assert path.read_bytes() == first.read_bytes(), path.name
        assert path.suffix != ".pdf" or b"/Subtype /Image" not in path.read_bytes(), path.name


def test_axes_are_labelled_and_no_legend_covers_them(tables):
    for name, study in available(tables).items():
        module = import_module(f"bursty.report.sections.{name}")
        for plot in study.plots:
            with style.styled():
                figure = getattr(module, f"draw_{plot.name}")(*map(tables.get, plot.tables))
                figure.draw_without_rendering()
                for axes in figure.axes:
                    assert axes.get_xlabel() and not axes.get_legend(), plot.name
                    for legend in figure.legends:
                        assert not legend.get_window_extent().overlaps(axes.get_tightbbox())


def test_a_table_with_no_rows_still_gives_every_file(tables, tmp_path):
    write_table(tables["accuracy"].head(0), tmp_path / "accuracy.csv")
    render_study("classification", [tmp_path / "accuracy.csv"], tmp_path)
    made = {path.name for path in tmp_path.glob("*/*")}
    assert made == {f"accuracy.{kind}" for kind in ("pdf", "png", "md", "tex")} | {
        "accuracy_full.md",
        "accuracy_full.tex",
    }


def test_a_character_that_no_font_has_is_reported(monkeypatch, caplog):
    manager = style.font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", [f for f in manager.ttflist if f.name == "DejaVu Sans"])
    with style.styled("Ж é 猫"):
        assert "no installed font has 猫," in caplog.text


def test_variants_keep_their_methods_colour():
    names = ["kneser-ney", "kneser-ney-tuned", "kneser-ney-backoff", "kneser-ney-backoff-tuned"]
    looks = [style.look(name) for name in names]
    assert len({look["color"] for look in looks}) == 1
    assert len({(look["linestyle"], look["markerfacecolor"]) for look in looks}) == 4


@pytest.mark.parametrize(
    ("tuned", "dcm", "verdict"),
    [
        (0.8, 0.7, "gains nothing"),
        (0.9, 0.85, "removes the whole gain"),
        (0.85, 0.9, "removes 50% of the gain"),
        (0.8, 0.9, "the gain stands"),
    ],
)
def test_the_verdict_on_a_gain_follows_the_numbers(tuned, dcm, verdict):
    models = ["multinomial", "multinomial-tuned", "dcm"]
    table = pd.DataFrame({"corpus": "c", "model": models, "accuracy": [0.8, tuned, dcm]})
    assert verdict in fair_baseline(table)[0]
