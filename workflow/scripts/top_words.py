import pandas as pd

from bursty.evaluation.folds import Folds
from bursty.pipeline.job import job
from bursty.studies.top_words import top_words
from bursty.tables import write_table

with job(snakemake):
    tables = map(top_words, snakemake.params.corpora, map(Folds.load, snakemake.input))
    write_table(pd.concat(tables), snakemake.output[0])
