"""Side-by-side timings against KenLM and scikit-learn; see docs/performance.md."""
