from bursty.pipeline.job import job
from bursty.studies.lm_scores import SentenceScores
from bursty.studies.perplexity_tables import bootstraps_for, learning_curve
from bursty.tables import write_table

with job(snakemake):
    settings = snakemake.params.settings
    fits = [SentenceScores.load(path) for path in snakemake.input.fits]
    bootstraps = bootstraps_for(snakemake.params.corpora, snakemake.input.tests, settings["seed"])
    write_table(learning_curve(fits, settings["baseline"], bootstraps), snakemake.output[0])
