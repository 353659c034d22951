import re

import pytest

from bursty.pipeline.code_hash import code_hash, dependencies, module_file
from bursty.pipeline.location import ROOT


def test_only_a_change_of_meaning_changes_the_hash(tmp_path):
    sources = [
        'def f(x):\n    """One."""\n    return x + 1\n',
        'def f( x ):\n\n    """Two."""\n    return (x + 1)  # why\n',
        'def f(x):\n    """One."""\n    return x + 2\n',
    ]
    hashes = []
    for number, source in enumerate(sources):
        (tmp_path / f"{number}.py").write_text(source)
        hashes.append(code_hash([tmp_path / f"{number}.py"]))
    assert hashes[0] == hashes[1] != hashes[2]


def test_imports_are_followed_unless_only_types_need_them(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import numpy\nif TYPE_CHECKING:\n    import bursty.runtime.jit\n"
        "def f():\n    from bursty.runtime import outputs\n"
    )
    modules = {
        module_file(f"bursty.runtime{name}")
        for name in ("", ".outputs", ".errors", ".partial_files")
    }
    assert dependencies([script]) == {script, module_file("bursty"), *modules}


@pytest.mark.parametrize("model", ["studies.adaptive", "documents.classifiers.ngram"])
def test_a_model_depends_on_the_smoothers_and_on_no_reader(model):
    files = dependencies([module_file(f"bursty.{model}")])
    assert module_file("bursty.lm.ngram.smoothing.modified_kneser_ney") in files
    records = {file.stem for file in files if file.parent.name == "records"}
    assert records == {
        "__init__",
        "document",
    }


def test_every_rule_can_go_to_a_cluster():
    files = (ROOT / "workflow" / "rules").glob("*.smk")
    rules = [r for f in files for r in re.split(r"\n *(?:rule|checkpoint)\b", f.read_text())[1:]]
    assert len(rules) > 10
    for rule in rules:
        if "localrule: True" not in rule:
            assert all(word in rule for word in ("threads:", "mem_mb=", "runtime=")), rule
