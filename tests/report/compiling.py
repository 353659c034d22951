"""Running pdfLaTeX."""

import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def compiled(folder, body):
    """The log, from ACL's column in Computer Modern, which is wider than its Times."""
    (folder / "a.tex").write_text(
        r"\documentclass[11pt]{article}\usepackage{booktabs}\textwidth=7.7cm"
        rf"\begin{{document}}{body}\end{{document}}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "a.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-800:]
    return done.stdout
