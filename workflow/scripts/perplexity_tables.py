from bursty.pipeline.job import job
from bursty.studies.lm_scores import SentenceScores
from bursty.studies.perplexity_tables import bootstraps_for, differences, perplexities
from bursty.tables import write_table

with job(snakemake):
    settings = snakemake.params.settings
    fits = [SentenceScores.load(path) for path in snakemake.input.fits]
    write_table(perplexities(fits), snakemake.output.perplexity)
    bootstraps = bootstraps_for(snakemake.params.corpora, snakemake.input.tests, settings["seed"])
    write_table(differences(fits, settings["baselines"], bootstraps), snakemake.output.differences)
