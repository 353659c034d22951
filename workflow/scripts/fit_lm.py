from bursty.lm.ngram.counting.counts import NgramCounts
from bursty.pipeline.job import job
from bursty.studies.smoothing import Parts, by_order

with job(snakemake, show_warnings=False):
    files, method = snakemake.input, snakemake.wildcards.method
    parts = Parts.load(snakemake.wildcards.corpus, files.train, files.valid, files.test)
    counts = NgramCounts.load(files.counts)
    fits, model = by_order(parts, counts, method, snakemake.params.settings["orders"])
    model.save(snakemake.output.model)
    fits.save(snakemake.output.scores)
