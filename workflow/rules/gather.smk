# Tables that are made for one corpus at a time. This file comes after the studies, to see theirs.


rule gather_table:
    input:
        lambda wildcards: GATHERED[wildcards.table],
    output:
        "results/tables/{table}.csv",
    log:
        "results/logs/gather_table/{table}.log",
    wildcard_constraints:
        table=one_of(GATHERED),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("gather_table.py"),
    script:
        "../scripts/gather_table.py"
