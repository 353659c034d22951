from bursty.evaluation.split_files import sentence_lines, write_lines, write_sentences
from bursty.pipeline.job import job
from bursty.text.store import TokenStore

with job(snakemake):
    parts = {part: TokenStore.load(path) for part, path in snakemake.input.items()}
    for part, text in parts.items():
        write_lines(snakemake.output[part], sentence_lines(text))
    write_lines(snakemake.output.vocabulary, parts["train"].vocabulary.words)
    write_sentences(snakemake.output.sentences, parts["test"])
