from bursty.pipeline.job import job
from bursty.studies.adaptive import ablation
from bursty.studies.smoothing import Parts
from bursty.tables import write_table

with job(snakemake):
    files = snakemake.input
    parts = Parts.load(snakemake.wildcards.corpus, files.train, files.valid, files.test)
    write_table(ablation(parts, snakemake.params.settings["order"]), snakemake.output[0])
