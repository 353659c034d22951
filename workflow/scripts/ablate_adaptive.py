from bursty.pipeline.job import job
from bursty.studies.adaptive import ablation
from bursty.studies.lm_scores import SplitCorpus
from bursty.tables import write_table

with job(snakemake):
    corpus = SplitCorpus.load(snakemake.wildcards.corpus, **snakemake.input)
    write_table(ablation(corpus, snakemake.params.settings["order"]), snakemake.output[0])
