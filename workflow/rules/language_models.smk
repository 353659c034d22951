# The comparison of language models. N-grams are counted in shards and merged. One rule then fits
# every method, whatever its kind, and the tables are made from the scores that it keeps.

from bursty.lm.ngram.smoothing import DEFAULT_SMOOTHING
from bursty.studies.lm_kinds import KIND_OF, KINDS

LM = config["language_models"]
LM_ORDERS = sorted(LM["orders"])
LM_METHODS = LM_PLAN.names
SMOOTHERS = [method for method in LM_METHODS if method in KINDS["ngram"].methods]
CURVE_BASELINE = "jelinek-mercer-tuned"
CURVE_METHODS = [method for method in SMOOTHERS if method.endswith("-tuned")]
if CURVE_METHODS and CURVE_BASELINE not in CURVE_METHODS:
    CURVE_METHODS.append(CURVE_BASELINE)

if LANGUAGE_CORPORA:
    TABLES += ["perplexity", "perplexity_differences"]
    TARGETS += expand("results/splits/{corpus}/test.jsonl", corpus=LANGUAGE_CORPORA)
    if LM_PLAN.points:
        TABLES.append("perplexity_sweep")
    if CURVE_METHODS and LM["curve_orders"]:
        TABLES.append("learning_curve")
    if "adaptive" in LM_METHODS:
        TABLES.append("adaptive")
        EXTRA_TABLES.append("ablation")


rule write_text_splits:
    input:
        **LM_PARTS,
    output:
        **{part: f"results/splits/{{corpus}}/{part}.txt" for part in LM_PARTS},
        vocabulary="results/splits/{corpus}/vocabulary.txt",
        sentences="results/splits/{corpus}/test.jsonl",
    log:
        "results/logs/write_text_splits/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=30,
    params:
        code=code("write_text_splits.py"),
    script:
        "../scripts/write_text_splits.py"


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
        counts=branch(
            lambda w: lm_kind(w).reads_counts and lm_row(w).size == 1, rules.merge_counts.output[0]
        ),
    output:
        model="results/models/{corpus}/{method}.lm",
        sentences="results/scores/{corpus}/{method}/sentences.scores",
        tokens="results/scores/{corpus}/{method}/tokens.npy",
    log:
        "results/logs/fit_lm/{corpus}/{method}.log",
    wildcard_constraints:
        method=one_of(LM_PLAN.rows),
    priority: lambda wildcards: 10 * lm_kind(wildcards).costly
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: memory(lm_kind(w).memory)(w, input, attempt),
        runtime=60,
    params:
        code=code("fit_lm.py", lambda w: lm_kind(w).module),
        module=lambda w: lm_kind(w).module,
        orders=lambda w: LM_ORDERS[-1:] if lm_kind(w).costly or lm_row(w).is_point else LM_ORDERS,
        row=lambda w: in_order(lm_row(w)._asdict()),
    script:
        "../scripts/fit_lm.py"


rule take_lm:
    input:
        **LM_PARTS,
        # So that they are there to train on if the file is refused.
        splits=rules.write_text_splits.output.sentences,
    output:
        sentences="results/scores/{corpus}/{method}/outside.scores",
    log:
        "results/logs/take_lm/{corpus}/{method}.log",
    wildcard_constraints:
        method=one_of(LM_PLAN.from_files),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("take_lm.py", "bursty.lm.ngram.arpa.reader"),
        file=lambda w: LM_PLAN.file(w.method, w.corpus),
        orders=LM_ORDERS,
    script:
        "../scripts/take_lm.py"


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
            sentence_scores(corpus, method)
            # Kind by kind, and the user's own rows last.
            for methods in (*(kind.methods for kind in KINDS.values()), LM["rows"])
            for corpus in LANGUAGE_CORPORA
            for method in LM_PLAN.compared(corpus)
            if method in methods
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


rule perplexity_sweep:
    input:
        tests=expand(LM_PARTS["test"], corpus=LANGUAGE_CORPORA),
        fits=[sentence_scores(point.corpus, point.row) for point in LM_PLAN.points],
    output:
        "results/tables/perplexity_sweep.csv",
    log:
        "results/logs/perplexity_sweep.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=10,
    params:
        code=code("perplexity_sweep.py"),
        corpora=LANGUAGE_CORPORA,
        points=lambda wildcards: [point.cells("method") for point in LM_PLAN.points],
        settings={"seed": config["seed"]},
    script:
        "../scripts/perplexity_sweep.py"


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
