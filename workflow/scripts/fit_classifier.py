from bursty.evaluation.answers import save_answers
from bursty.evaluation.folds import Folds
from bursty.evaluation.split_files import read_field
from bursty.pipeline.job import job
from bursty.studies.classification import Labelled, fit_folds
from bursty.studies.rows import Row, blaming
from bursty.text.store import TokenStore

with job(snakemake):
    first, last = map(int, snakemake.wildcards.folds.split("-"))
    row, files = Row(**snakemake.params.row), snakemake.input
    texts = read_field(files.documents, "text") if row.reads == "text" else ()
    corpus = Labelled(Folds.load(files.folds), TokenStore.load(files.tokens), texts)
    with blaming(snakemake.wildcards.model, row):
        answers = fit_folds(row, corpus, range(first, last + 1), snakemake.output.models)
    save_answers(snakemake.output.answers, answers)
