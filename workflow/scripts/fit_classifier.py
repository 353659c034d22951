from bursty.evaluation.answers import save_answers
from bursty.evaluation.folds import Folds
from bursty.pipeline.job import job
from bursty.studies.classification import fit_folds
from bursty.text.store import TokenStore

with job(snakemake):
    first, last = map(int, snakemake.wildcards.folds.split("-"))
    folds, store = Folds.load(snakemake.input.folds), TokenStore.load(snakemake.input.tokens)
    model, folder = snakemake.wildcards.model, snakemake.output.models
    answers = fit_folds(model, folds, store, range(first, last + 1), folder)
    save_answers(snakemake.output.answers, answers)
