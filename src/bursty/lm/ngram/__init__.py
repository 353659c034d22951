"""N-gram language models: counts, smoothing, scoring and ARPA."""
