# The comparison of language models. N-grams are counted in shards and merged. One rule then fits
# every method, whatever its kind, and the tables are made from the scores that it keeps.

from bursty.lm.ngram.smoothing import DEFAULT_SMOOTHING
from bursty.pipeline.config import lm_methods
from bursty.studies.lm_kinds import KIND_OF, KINDS

LM = config["language_models"]
LM_ORDERS = sorted(LM["orders"])
LM_METHODS = lm_methods(config)
SMOOTHERS = [method for method in LM_METHODS if method in KINDS["ngram"].methods]
CURVE_BASELINE = "jelinek-mercer-tuned"
CURVE_METHODS = [method for method in SMOOTHERS if method.endswith("-tuned")]
if CURVE_METHODS and CURVE_BASELINE not in CURVE_METHODS:
    CURVE_METHODS.append(CURVE_BASELINE)

if LANGUAGE_CORPORA:
    TABLES += ["perplexity", "perplexity_differences"]
    if CURVE_METHODS and LM["curve_orders"]:
        TABLES.append("learning_curve")
    if "adaptive" in LM_METHODS:
        TABLES.append("adaptive")
        EXTRA_TABLES.append("ablation")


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
        counts=branch(lambda w: KIND_OF[w.method].reads_counts, rules.merge_counts.output[0]),
    output:
        model="results/models/{corpus}/{method}.lm",
        sentences="results/scores/{corpus}/{method}/sentences.scores",
        tokens="results/scores/{corpus}/{method}/tokens.npy",
    log:
        "results/logs/fit_lm/{corpus}/{method}.log",
    wildcard_constraints:
        method=one_of(KIND_OF),
    priority: lambda wildcards: 10 * KIND_OF[wildcards.method].costly
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: memory(KIND_OF[w.method].memory)(w, input, attempt),
        runtime=60,
    params:
        code=code("fit_lm.py", lambda w: KIND_OF[w.method].module),
        module=lambda w: KIND_OF[w.method].module,
        orders=lambda w: LM_ORDERS[-1:] if KIND_OF[w.method].costly else LM_ORDERS,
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
        fits=[
            rules.fit_lm.output.sentences.format(corpus=corpus, method=method)
            for kind in KINDS.values()
            for corpus in LANGUAGE_CORPORA
            for method in LM_METHODS
            if method in kind.methods
        ],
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
        settings=settings("language_models", "baselines")
        | {"methods": LM_METHODS, "seed": config["seed"]},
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


rule adaptive_gains:
    input:
        test=LM_PARTS["test"],
        base=expand(rules.fit_lm.output.tokens, method=DEFAULT_SMOOTHING, allow_missing=True)[0],
        adaptive=expand(rules.fit_lm.output.tokens, method="adaptive", allow_missing=True)[0],
    output:
        "results/scores/{corpus}/adaptive/adaptive.csv",
    log:
        "results/logs/adaptive_gains/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(10),
        runtime=10,
    params:
        code=code("adaptive_gains.py"),
    script:
        "../scripts/adaptive_gains.py"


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
        settings={"order": LM_ORDERS[-1]},
    script:
        "../scripts/ablate_adaptive.py"


gather("adaptive", rules.adaptive_gains.output, LANGUAGE_CORPORA)
gather("ablation", rules.ablate_adaptive.output, LANGUAGE_CORPORA)
