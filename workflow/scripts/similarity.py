from bursty.evaluation.folds import Folds
from bursty.pipeline.job import job
from bursty.studies.similarity import similarity_table
from bursty.tables import write_table

with job(snakemake):
    folds = Folds.load(snakemake.input[0])
    table = similarity_table(snakemake.wildcards.corpus, folds, **snakemake.params.settings)
    write_table(table, snakemake.output[0])
