from pathlib import Path

from bursty.pipeline.job import job
from bursty.report.layout import Layout, applied
from bursty.report.page import write_page

with job(snakemake), applied(Layout(**snakemake.params.layout["choices"])):
    write_page(snakemake.input.tables, Path(snakemake.output[0]).parent)
