"""What the Snakemake workflow needs besides the studies: config, sources, caching, launching."""
