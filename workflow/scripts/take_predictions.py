from bursty.evaluation.answers import save_answers
from bursty.evaluation.folds import Folds
from bursty.evaluation.outside_answers import read_predictions
from bursty.evaluation.split_files import read_field
from bursty.pipeline.job import job

with job(snakemake):
    folds, ids = Folds.load(snakemake.input.folds), read_field(snakemake.input.documents, "id")
    save_answers(snakemake.output[0], read_predictions(snakemake.params.file["path"], folds, ids))
