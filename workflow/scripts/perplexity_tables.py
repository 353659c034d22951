import pandas as pd

from bursty.pipeline.job import job
from bursty.studies.smoothing import Fits
from bursty.studies.smoothing_tables import bootstraps_for, differences
from bursty.tables import read_table, write_table

with job(snakemake):
    settings, fits = snakemake.params.settings, [Fits.load(path) for path in snakemake.input.fits]
    frames = [*(pd.DataFrame(fit.rows) for fit in fits), *map(read_table, snakemake.input.others)]
    write_table(pd.concat(frames), snakemake.output.perplexity)
    bootstraps = bootstraps_for(snakemake.params.corpora, snakemake.input.tests, settings["seed"])
    write_table(differences(fits, settings["baselines"], bootstraps), snakemake.output.differences)
