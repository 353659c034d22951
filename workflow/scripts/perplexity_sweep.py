from bursty.pipeline.job import job
from bursty.studies.lm_scores import SentenceScores
from bursty.studies.perplexity_tables import bootstraps_for, sweep_table
from bursty.tables import write_table

with job(snakemake):
    params, files = snakemake.params, snakemake.input
    bootstraps = bootstraps_for(params.corpora, files.tests, params.settings["seed"])
    fits = map(SentenceScores.load, files.fits)
    write_table(sweep_table(params.points, fits, bootstraps), snakemake.output[0])
