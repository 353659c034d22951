from bursty.pipeline.job import job, write_json

with job(snakemake):
    write_json(snakemake.params.record, snakemake.output[0])
