# The classifier comparison: folds, a fit for each model, and the tables of their answers.

from bursty.documents.classifiers.registry import classifier_module

ACCURACY_TABLES = [
    "accuracy",
    "accuracy_folds",
    "accuracy_by_length",
    "significance",
    "calibration",
    "confusion",
]
ANSWERS = "results/scores/{corpus}/classifiers/{model}/{folds}.answers"


FITS = [
    ({"corpus": corpus, "model": model}, path)
    for corpus in DOCUMENT_CORPORA
    for model in CLASSIFIER_PLAN.compared(corpus)
    for path in answer_files(corpus, model)
]

if DOCUMENT_CORPORA:
    TABLES += [*ACCURACY_TABLES, "top_words", "splits"]
    TARGETS += expand("results/splits/{corpus}/folds.csv", corpus=DOCUMENT_CORPORA)
if CLASSIFIER_PLAN.points:
    TABLES.append("sweep")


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
        random=lambda wildcards: SELECTION.splitting(wildcards.corpus),
    script:
        "../scripts/folds.py"


rule write_folds:
    input:
        folds=rules.folds.output[0],
        documents=rules.tokenize_documents.output.documents,
    output:
        folds="results/splits/{corpus}/folds.csv",
        sizes="results/scores/{corpus}/documents/splits.csv",
    log:
        "results/logs/write_folds/{corpus}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("write_folds.py"),
    script:
        "../scripts/write_folds.py"


gather("splits", rules.write_folds.output.sizes, DOCUMENT_CORPORA)


# Every row that is fitted here, ours or a user's, and every point of a sweep.
rule fit_classifier:
    input:
        folds="results/corpora/{corpus}/folds.bin",
        tokens="results/corpora/{corpus}/documents.tokens",
        documents=branch(
            lambda w: CLASSIFIER_PLAN.rows[w.model].reads == "text",
            rules.tokenize_documents.output.documents,
        ),
    output:
        models=directory("results/models/{corpus}/classifiers/{model}/{folds}"),
        answers=ANSWERS,
    log:
        "results/logs/fit_classifier/{corpus}/{model}/{folds}.log",
    wildcard_constraints:
        model=one_of(CLASSIFIER_PLAN.rows),
        folds=r"\d+-\d+",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(40),
        runtime=60,
    params:
        code=code("fit_classifier.py", classifier_code),
        row=lambda w: in_order(CLASSIFIER_PLAN.rows[w.model]._asdict()),
    script:
        "../scripts/fit_classifier.py"


rule take_predictions:
    input:
        folds=rules.folds.output[0],
        documents=rules.tokenize_documents.output.documents,
        # So that they are there to be looked at if the predictions are refused.
        splits=rules.write_folds.output.folds,
    output:
        "results/scores/{corpus}/classifiers/{model}/all.answers",
    log:
        "results/logs/take_predictions/{corpus}/{model}.log",
    wildcard_constraints:
        model=one_of(CLASSIFIER_PLAN.from_files),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("take_predictions.py"),
        file=lambda w: CLASSIFIER_PLAN.file(w.model, w.corpus),
    script:
        "../scripts/take_predictions.py"


rule accuracy_tables:
    input:
        folds=expand("results/corpora/{corpus}/folds.bin", corpus=DOCUMENT_CORPORA),
        answers=[path for _, path in FITS],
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
        fits=[fit for fit, _ in FITS],
        settings=settings("classification", "baselines"),
    script:
        "../scripts/accuracy_tables.py"


rule sweep_table:
    input:
        folds=expand("results/corpora/{corpus}/folds.bin", corpus=DOCUMENT_CORPORA),
        answers=[
            path
            for point in CLASSIFIER_PLAN.points
            for path in answer_files(point.corpus, point.row)
        ],
    output:
        "results/tables/sweep.csv",
    log:
        "results/logs/sweep_table.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=10,
    params:
        code=code("sweep_table.py"),
        corpora=DOCUMENT_CORPORA,
        points=lambda wildcards: [
            (point.cells("model"), len(fold_ranges(point.corpus)))
            for point in CLASSIFIER_PLAN.points
        ],
    script:
        "../scripts/sweep_table.py"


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
