from bursty.evaluation.replication import Claim, replication_table
from bursty.pipeline.job import job
from bursty.tables import read_table, write_table

with job(snakemake):
    claims = [Claim(**claim) for claim in snakemake.params.claims]
    tables = {name: read_table(path) for name, path in snakemake.input.items()}
    reasons = vars(snakemake.params.reasons)
    write_table(replication_table(claims, tables, reasons), snakemake.output[0])
