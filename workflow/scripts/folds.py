import json
from pathlib import Path

from bursty.evaluation.metadata import Metadata
from bursty.evaluation.splits import RandomSplits, make_folds
from bursty.pipeline.job import job
from bursty.text.store import TokenStore

with job(snakemake):
    store = TokenStore.load(snakemake.input.tokens)
    metadata = Metadata(**json.loads(Path(snakemake.input.metadata).read_bytes()))
    random = snakemake.params.random and RandomSplits(**snakemake.params.random)
    make_folds(store, metadata, random, **snakemake.params.columns).save(snakemake.output[0])
