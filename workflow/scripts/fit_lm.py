from importlib import import_module

import numpy as np

from bursty.pipeline.job import job
from bursty.studies.lm_scores import SplitCorpus, fit_row
from bursty.studies.rows import Row, blaming

with job(snakemake, show_warnings=False):
    corpus = SplitCorpus.load(snakemake.wildcards.corpus, **snakemake.input)
    name, row = snakemake.wildcards.method, Row(**snakemake.params.row)
    # The rule puts this module in the job's code digest.
    fit = import_module(snakemake.params.module).fit
    with blaming(name, row):
        tested = fit_row(fit, corpus, name, row, snakemake.params.orders)
    tested.model.save(snakemake.output.model)
    tested.sentences.save(snakemake.output.sentences)
    np.save(snakemake.output.tokens, tested.tokens)
