# Snakemake reads this by itself, since it lies beside the Snakefile.
rerun-incomplete: true
