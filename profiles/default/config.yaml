# Snakemake reads this by itself, since it lies beside the Snakefile.
rerun-incomplete: true
# The default solves an integer program before every job, which gains nothing here.
scheduler: greedy
# The workflow takes a lock of its own, which a killed run does not leave behind.
nolock: true
