from bursty.evaluation.folds import Folds
from bursty.evaluation.split_files import read_field, write_folds
from bursty.pipeline.job import job
from bursty.studies.split_sizes import split_sizes
from bursty.tables import write_table

with job(snakemake):
    folds = Folds.load(snakemake.input.folds)
    write_folds(snakemake.output.folds, folds, read_field(snakemake.input.documents, "id"))
    write_table(split_sizes(snakemake.wildcards.corpus, folds), snakemake.output.sizes)
