from bursty.pipeline.job import job
from bursty.pipeline.sources import read_source, texts_by_split
from bursty.studies.chomsky import chomsky_runs, chomsky_table
from bursty.tables import write_table

with job(snakemake, show_warnings=False):
    settings = snakemake.params.settings
    texts = texts_by_split(settings["corpus"], read_source(snakemake.input[0]))
    runs = chomsky_runs(texts=texts, **settings)
    write_table(runs, snakemake.output.runs)
    write_table(chomsky_table(runs), snakemake.output.summary)
