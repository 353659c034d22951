# The classifier comparison: folds, a fit for each model, and the tables of their answers.

from bursty.documents.classifiers.registry import CLASSIFIER_MODULES

CLASSIFIERS = config["classification"]["models"]
ACCURACY_TABLES = [
    "accuracy",
    "accuracy_folds",
    "accuracy_by_length",
    "significance",
    "calibration",
    "confusion",
]
FITS = [
    {"corpus": corpus, "model": model, "folds": folds}
    for corpus in DOCUMENT_CORPORA
    for model in CLASSIFIERS
    for folds in fold_ranges(corpus)
]

if DOCUMENT_CORPORA:
    TABLES += [*ACCURACY_TABLES, "top_words"]


rule folds:
    input:
        tokens="results/corpora/{corpus}/documents.tokens",
        metadata="results/corpora/{corpus}/metadata.json",
    output:
        "results/corpora/{corpus}/folds.bin",
    log:
        "results/logs/folds/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(20),
        runtime=20,
    params:
        code=code("folds.py"),
        columns=protocol("min_count", "min_length", "stop_words"),
        # A corpus with its own test set depends on none of these.
        random=lambda wildcards: (
            None
            if SELECTION.has_test_set(wildcards.corpus)
            else protocol("splits", "test_share")(wildcards) | {"seed": config["seed"]}
        ),
    script:
        "../scripts/folds.py"


rule fit_classifier:
    input:
        folds="results/corpora/{corpus}/folds.bin",
        tokens="results/corpora/{corpus}/documents.tokens",
    output:
        models=directory("results/models/{corpus}/classifiers/{model}/{folds}"),
        answers="results/scores/{corpus}/classifiers/{model}/{folds}.answers",
    log:
        "results/logs/fit_classifier/{corpus}/{model}/{folds}.log",
    wildcard_constraints:
        model=one_of(CLASSIFIER_MODULES),
        folds=r"\d+-\d+",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(40),
        runtime=60,
    params:
        code=code("fit_classifier.py", lambda w: CLASSIFIER_MODULES[w.model]),
    script:
        "../scripts/fit_classifier.py"


rule accuracy_tables:
    input:
        folds=expand("results/corpora/{corpus}/folds.bin", corpus=DOCUMENT_CORPORA),
        answers=[rules.fit_classifier.output.answers.format(**fit) for fit in FITS],
    output:
        **{table: f"results/tables/{table}.csv" for table in ACCURACY_TABLES},
    log:
        "results/logs/accuracy_tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=10,
    params:
        code=code("accuracy_tables.py"),
        corpora=DOCUMENT_CORPORA,
        fits=FITS,
        settings=settings("classification", "baselines"),
    script:
        "../scripts/accuracy_tables.py"


rule top_words:
    input:
        folds=expand("results/corpora/{corpus}/folds.bin", corpus=DOCUMENT_CORPORA),
        tokens=expand("results/corpora/{corpus}/documents.tokens", corpus=DOCUMENT_CORPORA),
    output:
        "results/tables/top_words.csv",
    log:
        "results/logs/top_words.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(5),
        runtime=10,
    params:
        code=code("top_words.py"),
        corpora=DOCUMENT_CORPORA,
    script:
        "../scripts/top_words.py"
