from bursty.evaluation.folds import Folds
from bursty.pipeline.job import job
from bursty.studies.corpus_table import corpus_table, describe_labelled, describe_running_text
from bursty.tables import write_table
from bursty.text.store import TokenStore

with job(snakemake):
    folds, texts = (
        map(Folds.load, snakemake.input.folds),
        map(TokenStore.load, snakemake.input.texts),
    )
    reasons, rows = vars(snakemake.params.reasons), []
    for corpus, task in snakemake.params.tasks:
        row = {"corpus": corpus, "task": task, "status": "ok"}
        if corpus in reasons:
            rows.append(row | {"status": "not run", "note": reasons[corpus]})
        elif task == "classification":
            rows.append(row | describe_labelled(next(folds)))
        elif task == "language-model":
            rows.append(row | describe_running_text(next(texts), next(texts), next(texts)))
    write_table(corpus_table(rows), snakemake.output[0])
