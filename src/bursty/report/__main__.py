"""`python -m bursty.report TABLES RESULTS`: everything that can be made from saved tables."""

import argparse
from pathlib import Path

from bursty.report.catalogue import available
from bursty.report.page import write_page
from bursty.report.render import render_study


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bursty.report", description=__doc__)
    parser.add_argument("tables", type=Path, help="a folder of the pipeline's CSV tables")
    parser.add_argument("results", type=Path, help="gets figures/, tables/ and report.html")
    options = parser.parse_args()
    paths = sorted(options.tables.glob("*.csv"))
    studies = available([path.stem for path in paths])
    if not studies:
        parser.error(f"{options.tables}: holds none of the pipeline's CSV tables")
    for study in studies:
        render_study(study, paths, options.results)
    write_page(paths, options.results)
    print(f"Wrote {options.results / 'figures'} and {options.results / 'report.html'}")


if __name__ == "__main__":
    main()
