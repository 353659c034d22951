import pandas as pd

from bursty.evaluation.folds import Folds
from bursty.pipeline.job import job
from bursty.studies.top_words import top_words
from bursty.tables import write_table
from bursty.text.store import TokenStore

with job(snakemake):
    folds = map(Folds.load, snakemake.input.folds)
    stores = map(TokenStore.load, snakemake.input.tokens)
    tables = map(top_words, snakemake.params.corpora, folds, stores)
    write_table(pd.concat(tables), snakemake.output[0])
