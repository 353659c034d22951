from bursty.pipeline.job import job
from bursty.studies.sparsity import sparsity_table
from bursty.tables import write_table
from bursty.text.store import TokenStore

with job(snakemake, show_warnings=False):
    train, test = TokenStore.load(snakemake.input.train), TokenStore.load(snakemake.input.test)
    table = sparsity_table(snakemake.wildcards.corpus, train, test, **snakemake.params.settings)
    write_table(table, snakemake.output[0])
