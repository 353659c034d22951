"""`python -m bursty.report TABLES RESULTS`, which does as `bursty report TABLES -o RESULTS`."""

import argparse
from pathlib import Path

from bursty.report.page import redraw
from bursty.runtime.errors import BurstyError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bursty.report", description=__doc__)
    parser.add_argument("tables", type=Path, help="a folder of the pipeline's CSV tables")
    parser.add_argument("results", type=Path, help="gets figures/, tables/ and report.html")
    options = parser.parse_args()
    try:
        redraw(options.tables, options.results)
    except (BurstyError, OSError) as error:
        parser.error(str(error))
    print(f"Wrote {options.results / 'figures'} and {options.results / 'report.html'}")


if __name__ == "__main__":
    main()
