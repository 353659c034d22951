from bursty.pipeline.job import job, write_json
from bursty.pipeline.sources import read_source
from bursty.pipeline.tokenizing import tokenize_labelled

with job(snakemake, show_notes=True):
    documents = read_source(snakemake.input.source, labelled=True)
    store, labelling = tokenize_labelled(documents, **snakemake.params.protocol)
    store.save(snakemake.output.tokens)
    write_json(labelling._asdict(), snakemake.output.labelling)
