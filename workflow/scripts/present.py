from pathlib import Path

from bursty.pipeline.job import job
from bursty.report.layout import Layout, applied
from bursty.report.render import render_study

with job(snakemake), applied(Layout(**snakemake.params.layout["choices"])):
    render_study(snakemake.params.study, snakemake.input, Path(snakemake.output[0]).parents[1])
