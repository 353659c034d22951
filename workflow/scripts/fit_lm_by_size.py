from bursty.pipeline.job import job
from bursty.studies.lm_scores import SplitCorpus
from bursty.studies.smoothing import by_size

with job(snakemake, show_warnings=False):
    corpus = SplitCorpus.load(snakemake.wildcards.corpus, **snakemake.input)
    settings = snakemake.params.settings
    grid = settings["curve_orders"], settings["curve_shares"]
    by_size(corpus, snakemake.wildcards.method, *grid, settings["seed"]).save(snakemake.output[0])
