from bursty.evaluation.replication import check_replication
from bursty.pipeline.job import job
from bursty.tables import read_table

with job(snakemake):
    table, reasons = read_table(snakemake.input[0]), vars(snakemake.params.reasons)
    check_replication(table, snakemake.params.required, reasons)
