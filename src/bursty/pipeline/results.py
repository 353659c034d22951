"""Keeping the workflow's results/ to one run. Snakemake removes nothing that it no longer makes."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from snakemake.io import IOFile

from bursty.pipeline.location import PACKAGE, ROOT
from bursty.report import folder

_MAKER = "the workflow"
_RESULTS = Path("results")
_STATE = Path(".snakemake")


def check_results() -> None:
    """Refuse results that Snakemake would take for up to date, knowing nothing of their making."""
    folder.check_maker(_RESULTS.resolve(), _MAKER)
    records = (*_STATE.glob("metadata*"), *_STATE.glob("metadata/*"))
    if not any(path.is_file() for path in records):
        tables = (name for name in folder.result_names() if name.endswith(".csv"))
        folder.refuse_strangers(_RESULTS.resolve(), tables)


def begin_run(workflow: Any, provenance: dict[str, Any]) -> None:
    """If the settings, corpora or code are new, remove each result that is not known to hold."""
    record, dag = folder.read_record(_RESULTS), workflow.dag
    files = record["files"]
    planned = {name: _names(job.input) for job in dag.jobs for name in _made_by(job)}
    shown = {*folder.result_names(), *filter(_is_table, [*files, *planned])}
    for name in shown - {*files}:
        # Snakemake's own records also show that the workflow wrote a file.
        if (_RESULTS / name).exists() and workflow.persistence.metadata(IOFile(f"results/{name}")):
            files[name] = []
    folder.refuse_strangers(_RESULTS.resolve(), shown - {*files})

    run = _identity(provenance)
    if run != record.get("run"):
        due = {name for job in dag.needrun_jobs() for name in _names(job.output)}
        for name in (shown & {*files}) - (planned.keys() - due):
            _remove(name)
            del files[name]
    record |= {"maker": _MAKER, "run": run, "files": files | planned}
    folder.write_record(_RESULTS, record)


def end_run(workflow: Any) -> None:
    """Remove models and scores that this run did not need, if their inputs have since changed."""
    record = folder.read_record(_RESULTS)
    files = record["files"]
    needed = {name for job in workflow.dag.jobs for name in _made_by(job)}
    for name in TopologicalSorter(files).static_order():
        if name in files and name not in needed and _is_outdated(name, files[name]):
            _remove(name)
            del files[name]
    folder.write_record(_RESULTS, record)


def _identity(provenance: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(provenance, sort_keys=True).encode())
    patterns = ("rules/*.smk", "scripts/*.py", "claims.yaml")
    workflow = (file for pattern in patterns for file in (ROOT / "workflow").glob(pattern))
    for file in sorted([*PACKAGE.rglob("*.py"), *workflow]):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _names(paths: Iterable[str]) -> list[str]:
    inside = (path for path in map(Path, paths) if path.is_relative_to(_RESULTS))
    return [path.relative_to(_RESULTS).as_posix() for path in inside]


def _made_by(job: Any) -> list[str]:
    return _names([*job.output, *job.log])


def _is_table(name: str) -> bool:
    return name.startswith("tables/")


def _is_outdated(name: str, inputs: list[str]) -> bool:
    try:
        made = os.path.getmtime(_RESULTS / name)
        return any(os.path.getmtime(_RESULTS / source) > made for source in inputs)
    except FileNotFoundError:
        return True


def _remove(name: str) -> None:
    path = _RESULTS / name
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
