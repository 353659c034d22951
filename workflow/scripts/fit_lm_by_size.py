from bursty.pipeline.job import job
from bursty.studies.smoothing import Parts, by_size

with job(snakemake, show_warnings=False):
    files, settings = snakemake.input, snakemake.params.settings
    parts = Parts.load(snakemake.wildcards.corpus, files.train, files.valid, files.test)
    grid = settings["curve_orders"], settings["curve_shares"]
    by_size(parts, snakemake.wildcards.method, *grid, settings["seed"]).save(snakemake.output[0])
