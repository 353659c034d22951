# Figures, typeset tables and report.html. This file comes last, to see every table.

import hashlib

from bursty.report.catalogue import NUMBERS, PAGE_TEMPLATE, SUMMARY, available
from bursty.report.folder import files_of, read_record


report: "../report/workflow.rst"


REPORTED = available(TABLES)
ILLUSTRATED = available(TABLES + EXTRA_TABLES)

for name, study in ILLUSTRATED.items():
    files = [f"results/{file}" for file in files_of(study)]
    (TARGETS if name in REPORTED else EXTRAS).extend(files)

    rule:
        name:
            f"present_{name}"
        input:
            expand("results/tables/{table}.csv", table=study.tables),
        output:
            [
                report(
                    path,
                    caption="../report/study.rst",
                    category=name.capitalize(),
                    labels={"name": Path(path).stem, "format": Path(path).suffix[1:]},
                )
                for path in files
            ],
        log:
            f"results/logs/present/{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            code=code("present.py", f"bursty.report.sections.{name}"),
            study=name,
            layout=layout,
            captions={plot.name: plot.caption for plot in study.plots},
        script:
            "../scripts/present.py"


TARGETS.append("results/report.html")


rule report_page:
    input:
        tables=expand("results/tables/{table}.csv", table=sorted(TABLES)),
        figures=[
            f"results/figures/{plot.name}.png"
            for study in REPORTED.values()
            for plot in study.plots
        ],
    output:
        report(
            "results/report.html",
            caption="../report/page.rst",
            category="All results",
            labels={"name": "report", "format": "html"},
        ),
        f"results/{NUMBERS}",
        f"results/{SUMMARY}",
    log:
        "results/logs/report_page.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("report_page.py", *(f"bursty.report.sections.{name}" for name in REPORTED)),
        layout=layout,
        template=hashlib.sha256(PAGE_TEMPLATE.read_bytes()).hexdigest()[:16],
    script:
        "../scripts/report_page.py"
