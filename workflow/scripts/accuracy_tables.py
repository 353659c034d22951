from bursty.evaluation.answers import load_answers
from bursty.evaluation.folds import Folds
from bursty.pipeline.job import job
from bursty.studies.accuracy import Comparison, accuracy_tables
from bursty.tables import write_table

with job(snakemake):
    folds = zip(snakemake.params.corpora, snakemake.input.folds, strict=True)
    comparisons = {corpus: Comparison(Folds.load(path), {}) for corpus, path in folds}
    for fit, path in zip(snakemake.params.fits, snakemake.input.answers, strict=True):
        comparisons[fit["corpus"]].answers.setdefault(fit["model"], []).extend(load_answers(path))
    for name, table in accuracy_tables(comparisons, **snakemake.params.settings).items():
        write_table(table, snakemake.output[name])
