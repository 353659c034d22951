from bursty.pipeline.job import job
from bursty.pipeline.sources import read_source
from bursty.pipeline.tokenizing import tokenize_running_text

with job(snakemake, show_notes=True):
    parts = tokenize_running_text(
        read_source(snakemake.input.source),
        vocabulary=str(snakemake.input.vocabulary),
        **snakemake.params.protocol,
    )
    for part, store in parts.items():
        store.save(snakemake.output[part])
