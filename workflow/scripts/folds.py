import json
from pathlib import Path

from bursty.evaluation.metadata import Metadata
from bursty.evaluation.splits import KFold, RandomSplits, make_folds
from bursty.pipeline.job import job
from bursty.text.store import TokenStore

with job(snakemake):
    store = TokenStore.load(snakemake.input.tokens)
    metadata = Metadata(**json.loads(Path(snakemake.input.metadata).read_bytes()))
    given = snakemake.params.random
    random = given and (KFold if "folds" in given else RandomSplits)(**given)
    make_folds(store, metadata, random, **snakemake.params.columns).save(snakemake.output[0])
