from importlib import import_module

import numpy as np

from bursty.pipeline.job import job
from bursty.studies.lm_scores import SplitCorpus, fit_and_test

with job(snakemake, show_warnings=False):
    corpus = SplitCorpus.load(snakemake.wildcards.corpus, **snakemake.input)
    # The rule puts this module in the job's code digest.
    fit = import_module(snakemake.params.module).fit
    tested = fit_and_test(fit, corpus, snakemake.wildcards.method, snakemake.params.orders)
    tested.model.save(snakemake.output.model)
    tested.sentences.save(snakemake.output.sentences)
    np.save(snakemake.output.tokens, tested.tokens)
