from pathlib import Path

from bursty.lm.ngram.counting.shard_files import write_shard
from bursty.pipeline.job import job
from bursty.runtime.workspace import Workspace
from bursty.text.store import TokenStore

with job(snakemake):
    store, output = TokenStore.load(snakemake.input[0]), Path(snakemake.output[0])
    shard, shards = int(snakemake.wildcards.shard), int(snakemake.wildcards.shards)
    order = snakemake.params.settings["order"]
    write_shard(store, order, shard, shards, output, Workspace(folder=output.parent))
