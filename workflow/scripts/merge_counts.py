from pathlib import Path

from bursty.ngram.shard_files import merge_shard_files
from bursty.ngram.workspace import Workspace
from bursty.pipeline.job import job

with job(snakemake):
    output = Path(snakemake.output[0])
    merge_shard_files(snakemake.input, Workspace(folder=output.parent)).save(output)
