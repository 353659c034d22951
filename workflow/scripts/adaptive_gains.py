import numpy as np

from bursty.pipeline.job import job
from bursty.studies.repeats import perplexity_by_repetition
from bursty.tables import write_table
from bursty.text.store import TokenStore

with job(snakemake):
    files = snakemake.input
    scores = {"n-gram": np.load(files.base), "adaptive": np.load(files.adaptive)}
    test = TokenStore.load(files.test)
    table = perplexity_by_repetition(snakemake.wildcards.corpus, test, scores.items())
    write_table(table, snakemake.output[0])
