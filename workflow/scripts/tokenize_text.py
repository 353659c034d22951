from bursty.evaluation.metadata import tokenize_corpus
from bursty.evaluation.text_parts import divide
from bursty.pipeline.job import job
from bursty.pipeline.sources import read_source
from bursty.text.shared_vocabulary import share_vocabulary

with job(snakemake, show_notes=True):
    protocol = snakemake.params.protocol
    store, metadata = tokenize_corpus(read_source(snakemake.input.source), protocol["tokenizer"])
    parts = divide(store, metadata)
    parts = share_vocabulary(parts, protocol["min_count"], *snakemake.input.vocabulary)
    for part, text in parts.items():
        text.save(snakemake.output[part])
