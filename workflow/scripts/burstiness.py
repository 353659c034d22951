from bursty.evaluation.folds import Folds
from bursty.pipeline.job import job
from bursty.studies.burstiness import Probe, burstiness_tables
from bursty.tables import write_table

with job(snakemake):
    folds = Folds.load(snakemake.input[0])
    probes = [Probe(**probe) for probe in snakemake.params.probes]
    tables = burstiness_tables(
        snakemake.wildcards.corpus, folds, probes, **snakemake.params.settings
    )
    for name, path in snakemake.output.items():
        write_table(tables[name], path)
