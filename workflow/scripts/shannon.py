from bursty.pipeline.job import job
from bursty.pipeline.sources import read_source, texts_by_split
from bursty.studies.shannon import shannon_table
from bursty.tables import write_table

with job(snakemake, show_warnings=False):
    settings = snakemake.params.settings
    texts = texts_by_split(settings["corpus"], read_source(snakemake.input[0]))
    write_table(shannon_table(texts=texts, **settings), snakemake.output[0])
