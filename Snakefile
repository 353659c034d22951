from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/corpora.smk"
include: "workflow/rules/classification.smk"
include: "workflow/rules/language_models.smk"
include: "workflow/rules/burstiness.smk"
include: "workflow/rules/classics.smk"
include: "workflow/rules/replication.smk"
include: "workflow/rules/gather.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        expand("results/tables/{table}.csv", table=TABLES),
        TARGETS,


# The costly ablations.
rule extras:
    input:
        expand("results/tables/{table}.csv", table=EXTRA_TABLES),
        EXTRAS,
