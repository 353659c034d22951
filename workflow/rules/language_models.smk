# The smoothing study: n-grams are counted in shards and merged, and each method is fitted to them.

LM = config["language_models"]
LM_ORDERS = sorted(LM["orders"])
CURVE_BASELINE = "jelinek-mercer-tuned"
CURVE_METHODS = [method for method in LM["methods"] if method.endswith("-tuned")]
if CURVE_METHODS and CURVE_BASELINE not in CURVE_METHODS:
    CURVE_METHODS.append(CURVE_BASELINE)

if LANGUAGE_CORPORA:
    TABLES += ["perplexity", "perplexity_differences"]
    if CURVE_METHODS and LM["curve_orders"]:
        TABLES.append("learning_curve")


rule count_ngrams:
    input:
        LM_PARTS["train"],
    output:
        "results/counts/{corpus}/{shard}-of-{shards}.shard",
    log:
        "results/logs/count_ngrams/{corpus}/{shard}-of-{shards}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2 + 6 * LM_ORDERS[-1] / LM["shards"]),
        runtime=60,
    params:
        code=code("count_ngrams.py"),
        settings={"order": LM_ORDERS[-1]},
    script:
        "../scripts/count_ngrams.py"


rule merge_counts:
    input:
        expand(
            rules.count_ngrams.output[0],
            shard=range(LM["shards"]),
            shards=LM["shards"],
            allow_missing=True,
        ),
    output:
        "results/counts/{corpus}/merged.counts",
    log:
        "results/logs/merge_counts/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(4),
        runtime=60,
    params:
        code=code("merge_counts.py"),
    script:
        "../scripts/merge_counts.py"


rule fit_lm:
    input:
        **LM_PARTS,
        counts=rules.merge_counts.output[0],
    output:
        model="results/models/{corpus}/ngram/{method}.lm",
        scores="results/scores/{corpus}/ngram/{method}.scores",
    log:
        "results/logs/fit_lm/{corpus}/{method}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(4),
        runtime=60,
    params:
        code=code("fit_lm.py"),
        settings={"orders": LM_ORDERS},
    script:
        "../scripts/fit_lm.py"


rule fit_lm_by_size:
    input:
        **LM_PARTS,
    output:
        "results/scores/{corpus}/ngram-by-size/{method}.scores",
    log:
        "results/logs/fit_lm_by_size/{corpus}/{method}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(30),
        runtime=60,
    params:
        code=code("fit_lm_by_size.py"),
        settings=settings("language_models", "curve_orders", "curve_shares")
        | {"seed": config["seed"]},
    script:
        "../scripts/fit_lm_by_size.py"


rule perplexity_tables:
    input:
        tests=expand(LM_PARTS["test"], corpus=LANGUAGE_CORPORA),
        fits=expand(rules.fit_lm.output.scores, corpus=LANGUAGE_CORPORA, method=LM["methods"]),
        others=PERPLEXITY_PARTS,
    output:
        perplexity="results/tables/perplexity.csv",
        differences="results/tables/perplexity_differences.csv",
    log:
        "results/logs/perplexity_tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=10,
    params:
        code=code("perplexity_tables.py"),
        corpora=LANGUAGE_CORPORA,
        settings=settings("language_models", "methods", "baselines") | {"seed": config["seed"]},
    script:
        "../scripts/perplexity_tables.py"


rule learning_curve:
    input:
        tests=expand(LM_PARTS["test"], corpus=LANGUAGE_CORPORA),
        fits=expand(rules.fit_lm_by_size.output[0], corpus=LANGUAGE_CORPORA, method=CURVE_METHODS),
    output:
        "results/tables/learning_curve.csv",
    log:
        "results/logs/learning_curve.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=10,
    params:
        code=code("learning_curve.py"),
        corpora=LANGUAGE_CORPORA,
        settings={"methods": CURVE_METHODS, "baseline": CURVE_BASELINE, "seed": config["seed"]},
    script:
        "../scripts/learning_curve.py"
