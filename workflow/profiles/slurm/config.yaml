# snakemake --profile workflow/profiles/slurm
# Needs `pip install ".[slurm]"`, and a file system that all nodes share.
executor: slurm
jobs: 100
local-cores: 2 # for the summaries and figures, which run where Snakemake does
latency-wait: 30
# Each attempt asks for more memory than the one before.
retries: 2
# Most jobs end sooner than the plugin's own first look, after 40 s.
slurm-init-seconds-before-status-checks: 5
# A job for every fold. A `--config` on the command line replaces this.
config:
  - "classification={folds_per_job: 1}"
