import json
from pathlib import Path

from bursty.evaluation.splits import Labelling, RandomSplits, make_folds
from bursty.pipeline.job import job
from bursty.text.store import TokenStore

with job(snakemake):
    store = TokenStore.load(snakemake.input.tokens)
    labelling = Labelling(**json.loads(Path(snakemake.input.labelling).read_bytes()))
    random = snakemake.params.random and RandomSplits(**snakemake.params.random)
    make_folds(store, labelling, random, **snakemake.params.columns).save(snakemake.output[0])
