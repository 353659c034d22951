"""Tidy tables in; figures, LaTeX and HTML out."""
