import pandas as pd

from bursty.pipeline.job import job
from bursty.tables import read_table, write_table

with job(snakemake):
    write_table(pd.concat(map(read_table, snakemake.input)), snakemake.output[0])
