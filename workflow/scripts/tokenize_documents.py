from bursty.evaluation.metadata import tokenize_corpus
from bursty.pipeline.job import job, write_json
from bursty.pipeline.sources import read_source

with job(snakemake, show_notes=True):
    documents = read_source(snakemake.input.source, labelled=True)
    store, metadata = tokenize_corpus(documents, **snakemake.params.protocol)
    store.save(snakemake.output.tokens)
    write_json(metadata._asdict(), snakemake.output.metadata)
