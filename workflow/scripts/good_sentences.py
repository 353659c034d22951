from pathlib import Path

from bursty.lm.ngram.model import NgramModel
from bursty.pipeline.job import job
from bursty.studies.good_sentences import good_sentences_table
from bursty.tables import write_table
from bursty.text.store import TokenStore

with job(snakemake):
    models = ((Path(path).stem, NgramModel.load(path)) for path in snakemake.input.models)
    corpus, test = snakemake.wildcards.corpus, TokenStore.load(snakemake.input.test)
    table = good_sentences_table(corpus, test, models, **snakemake.params.settings)
    write_table(table, snakemake.output[0])
