from pathlib import Path

from bursty.lm.ngram.counting.shard_files import merge_shard_files
from bursty.pipeline.job import job
from bursty.runtime.workspace import Workspace

with job(snakemake):
    output = Path(snakemake.output[0])
    merge_shard_files(snakemake.input, Workspace(folder=output.parent)).save(output)
