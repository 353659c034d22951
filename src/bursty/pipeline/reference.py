"""`python -m bursty.pipeline.reference RESULTS REFERENCE`: check a run against the reference."""

import argparse
import json
import sys
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from bursty.evaluation.tolerances import Tolerances, discrepancies
from bursty.pipeline.config import read_yaml
from bursty.pipeline.location import ROOT
from bursty.tables import read_table


def compare(results: Path, reference: Path) -> list[str]:
    """Every difference that matters. Only a corpus that is not required may be missing."""
    run, committed = (
        json.loads((f / "provenance.json").read_bytes()) for f in (results, reference)
    )
    excused = {*run["not_run"], *committed["not_run"]} - {*run["required"]}
    excused |= run["corpora"].keys() - committed["corpora"].keys()
    stated = read_yaml(ROOT / "workflow" / "tolerances.yaml")
    names = sorted({f.stem for folder in (results, reference) for f in folder.glob("tables/*.csv")})
    faults = [] if names else ["there are no tables to compare"]
    for name in names:
        rule = stated["default"] | stated["tables"].get(name, {})
        optional = rule.pop("extra", False) or rule.get("needs") in excused
        rule.pop("needs", None)
        measured, expected = (folder / "tables" / f"{name}.csv" for folder in (results, reference))
        if not expected.exists():
            faults.append(f"{name}.csv: the reference has no such table")
        elif not measured.exists():
            faults += [] if optional else [f"{name}.csv: the table is missing"]
        elif not rule.pop("skip", False):
            tables = (_without(read_table(path), excused) for path in (measured, expected))
            found = discrepancies(next(tables), next(tables), Tolerances(**rule))
            faults += [f"{name}.csv: {fault}" for fault in found]
    return faults


def _without(table: pd.DataFrame, corpora: Collection[str]) -> pd.DataFrame:
    return table[~table["corpus"].isin(list(corpora))] if "corpus" in table else table


def main() -> int:
    parser = argparse.ArgumentParser(description="Check a run's tables against the reference.")
    parser.add_argument("results", type=Path)
    parser.add_argument("reference", type=Path)
    options = parser.parse_args()
    try:
        faults = compare(options.results, options.reference)
    except OSError as error:
        faults = [str(error)]
    print("\n".join(faults) or "The tables agree with the reference.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
