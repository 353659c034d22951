from pathlib import Path

from bursty.pipeline.job import job
from bursty.report.page import write_page

with job(snakemake):
    write_page(snakemake.input.tables, Path(snakemake.output[0]).parent)
