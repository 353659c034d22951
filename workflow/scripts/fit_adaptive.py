import pandas as pd

from bursty.lm.adaptive.model import AdaptiveModel
from bursty.lm.perplexity import sums_between
from bursty.pipeline.job import job
from bursty.studies.adaptive import gains
from bursty.studies.smoothing import Fits, Parts, perplexity_row
from bursty.tables import write_table

with job(snakemake):
    files, order = snakemake.input, snakemake.params.settings["order"]
    parts = Parts.load(snakemake.wildcards.corpus, files.train, files.valid, files.test)
    model = AdaptiveModel(order).fit(parts.train, tune=parts.valid)
    model.save(snakemake.output.model)
    scores = model.log10_probabilities(parts.test)
    rows = [perplexity_row(parts.name, "adaptive", order, True, parts.test, scores)]
    Fits(rows, sums_between(scores, parts.test.sentences)[None]).save(snakemake.output.scores)
    write_table(pd.DataFrame(rows), snakemake.output.row)
    write_table(gains(parts, order, scores), snakemake.output.gains)
