# Burstiness, and the DCM beyond classification: clustering and similarity.

BURSTINESS_TABLES = [
    "class_perplexity",
    "count_bands",
    "word_counts",
    "word_repeats",
    "bursty_words",
    "urn_samples",
]

for table in [*BURSTINESS_TABLES, "clustering", "similarity"]:
    gather(table, f"results/scores/{{corpus}}/documents/{table}.csv", DOCUMENT_CORPORA)
    if DOCUMENT_CORPORA:
        TABLES.append(table)


rule burstiness:
    input:
        "results/corpora/{corpus}/folds.bin",
    output:
        # adaptation.csv has a row for every word, so it is not gathered into results/tables.
        **{
            table: f"results/scores/{{corpus}}/documents/{table}.csv"
            for table in [*BURSTINESS_TABLES, "adaptation"]
        },
    log:
        "results/logs/burstiness/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(30),
        runtime=20,
    params:
        code=code("burstiness.py"),
        probes=lambda wildcards: [
            in_order(probe) for probe in config["burstiness"]["words"].get(wildcards.corpus, [])
        ],
        settings=settings("burstiness", "top", "sample_length") | {"seed": config["seed"]},
    script:
        "../scripts/burstiness.py"


rule clustering:
    input:
        "results/corpora/{corpus}/folds.bin",
    output:
        "results/scores/{corpus}/documents/clustering.csv",
    log:
        "results/logs/clustering/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(30),
        runtime=60,
    params:
        code=code("clustering.py"),
        settings=settings("clustering") | {"seed": config["seed"]},
    script:
        "../scripts/clustering.py"


rule similarity:
    input:
        "results/corpora/{corpus}/folds.bin",
    output:
        "results/scores/{corpus}/documents/similarity.csv",
    log:
        "results/logs/similarity/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(30),
        runtime=20,
    params:
        code=code("similarity.py"),
        settings=settings("similarity") | {"seed": config["seed"]},
    script:
        "../scripts/similarity.py"
