# The adaptive language model, at the highest order of the smoothing study, and its ablation.

ADAPTIVE_SETTINGS = {"order": max(config["language_models"]["orders"])}
ADAPTIVE_ROW = "results/scores/{corpus}/adaptive/perplexity.csv"

if LANGUAGE_CORPORA and config["adaptive"]["enabled"]:
    PERPLEXITY_PARTS += expand(ADAPTIVE_ROW, corpus=LANGUAGE_CORPORA)
    TABLES.append("adaptive")
    EXTRA_TABLES.append("ablation")


rule fit_adaptive:
    input:
        **LM_PARTS,
    output:
        model="results/models/{corpus}/adaptive.lm",
        scores="results/scores/{corpus}/adaptive/sentences.scores",
        row=ADAPTIVE_ROW,
        gains="results/scores/{corpus}/adaptive/adaptive.csv",
    log:
        "results/logs/fit_adaptive/{corpus}.log",
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(150),
        runtime=60,
    params:
        code=code("fit_adaptive.py"),
        settings=ADAPTIVE_SETTINGS,
    script:
        "../scripts/fit_adaptive.py"


rule ablate_adaptive:
    input:
        **LM_PARTS,
    output:
        "results/scores/{corpus}/adaptive/ablation.csv",
    log:
        "results/logs/ablate_adaptive/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(150),
        runtime=120,
    params:
        code=code("ablate_adaptive.py"),
        settings=ADAPTIVE_SETTINGS,
    script:
        "../scripts/ablate_adaptive.py"


rule gather_adaptive_table:
    input:
        expand("results/scores/{corpus}/adaptive/{{table}}.csv", corpus=LANGUAGE_CORPORA),
    output:
        "results/tables/{table}.csv",
    log:
        "results/logs/gather_adaptive_table/{table}.log",
    wildcard_constraints:
        table=one_of(["adaptive", "ablation"]),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("gather_tables.py"),
    script:
        "../scripts/gather_tables.py"
