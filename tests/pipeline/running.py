"""Running the real workflow on small generated corpora."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from bursty.pipeline.location import PACKAGE, ROOT, SNAKEFILE


def write_topics(path, seed=0):
    """Sixty documents of three classes that prefer different words."""
    rng = np.random.default_rng(seed)
    rows = [
        f"{label},{' '.join(f'w{word}' for word in rng.zipf(1.5, 12) % 30 + 2 * number)}\n"
        for number, label in enumerate(["NA", "007", "$a_b$"])
        for _ in range(20)
    ]
    path.write_text("label,text\n" + "".join(rows))
    return path


def write_prose(path, seed=0):
    rng = np.random.default_rng(seed)
    lines = [" ".join(f"w{word}" for word in rng.zipf(1.3, 8) % 200) for _ in range(400)]
    path.write_text("\n".join(lines))
    return path


def write_own_method(folder):
    """mine.py:make, which is `multinomial` again, and a second file that it imports."""
    (folder / "helper.py").write_text(
        "from sklearn.feature_extraction.text import CountVectorizer\n"
        "from sklearn.naive_bayes import MultinomialNB\n"
        "from sklearn.pipeline import make_pipeline\n"
    )
    (folder / "mine.py").write_text(
        "from helper import *\n"
        "def make(alpha=1):\n"
        "    return make_pipeline(CountVectorizer(), MultinomialNB(alpha=alpha))\n"
    )


def command(folder, config, *arguments, snakefile=SNAKEFILE, cores=2):
    folder.mkdir(exist_ok=True)
    (folder / "settings.json").write_text(json.dumps(config))
    return [
        *(sys.executable, "-m", "snakemake", *arguments, f"--cores={cores}"),
        *("-s", snakefile, "-d", folder, "--configfile", folder / "settings.json"),
    ]


def snakemake(*arguments, env=None, fails=False, **options):
    """What Snakemake printed."""
    done = subprocess.run(
        command(*arguments, **options),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=env,
    )
    assert bool(done.returncode) == fails, done.stdout
    assert "Traceback" not in done.stdout
    return done.stdout


def planned(*arguments, **options):
    """The jobs of a dry run, as `rule` or `rule wildcard wildcard ...`."""
    jobs = re.split(r"^(?:local)?rule ", snakemake(*arguments, "-n", **options), flags=re.M)[1:]
    return {
        " ".join(
            [job.partition(":")[0], *re.findall(r"=([^,]+)", wildcards[1] if wildcards else "")]
        )
        for job in jobs
        for wildcards in [re.search(r"wildcards: (.*)", job)]
    }


def tables(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("results/tables/*.csv")}


def with_code_added(folder, additions):
    """An environment that imports a copy of the package, with text added to some of its files."""
    shutil.copytree(PACKAGE, folder / "bursty", ignore=shutil.ignore_patterns("*.pyc"))
    (folder / "bursty/pipeline/shipped").symlink_to(ROOT)
    for name, text in additions.items():
        path = folder / "bursty" / name
        path.write_text(f"{path.read_text('utf-8')}{text}\n", "utf-8")
    return os.environ | {"PYTHONPATH": str(folder)}
