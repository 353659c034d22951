"""The docs keep up with the command line, and their links lead somewhere."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bursty.cli.main import build_parser

ROOT = Path(__file__).parents[1]


def commands(parser, path=()):
    groups = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    if not groups:
        yield path, parser
    for group in groups:
        for name, child in group.choices.items():
            yield from commands(child, (*path, name))


def test_every_command_has_an_example_and_every_option_is_listed():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    real = set()
    for path, parser in commands(build_parser()):
        assert f"bursty {' '.join(path)}" in parser.epilog
        for names in (action.option_strings for action in parser._actions):
            real.update(names)
            assert not names or any(re.search(rf"{name}\b", page) for name in names), (path, names)
    assert set(re.findall(r"`(--[a-z-]+)", page)) <= real


def test_help_imports_no_heavy_library():
    code = "import sys, bursty.cli.main as m; m.build_parser(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "snakemake", "pandas"} & set(loaded.stdout.split())


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
