"""`python -m bursty.report TABLES RESULTS`: everything that can be made from saved tables."""

import argparse
from pathlib import Path

from bursty.report.catalogue import available
from bursty.report.page import write_report


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bursty.report", description=__doc__)
    parser.add_argument("tables", type=Path, help="a folder of the pipeline's CSV tables")
    parser.add_argument("results", type=Path, help="gets figures/, tables/ and report.html")
    options = parser.parse_args()
    paths = sorted(options.tables.glob("*.csv"))
    if not available([path.stem for path in paths]):
        parser.error(f"{options.tables}: holds none of the pipeline's CSV tables")
    write_report(paths, options.results)
    print(f"Wrote {options.results / 'figures'} and {options.results / 'report.html'}")


if __name__ == "__main__":
    main()
