from bursty.pipeline.job import job
from bursty.pipeline.sources import read_source
from bursty.studies.markov import markov_table
from bursty.tables import write_table

with job(snakemake):
    poem = "".join(document.text for document in read_source(snakemake.input[0]))
    write_table(markov_table(poem), snakemake.output[0])
