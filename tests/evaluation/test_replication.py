import pandas as pd
import pytest

from bursty.evaluation.replication import Claim, check_replication, replication_table
from bursty.runtime.errors import BurstyError

TABLES = {
    "accuracy": pd.DataFrame(
        {"corpus": ["a", "a", "b"], "model": ["dcm", "svm", "dcm"], "accuracy": [0.88, 0.8, 0.1]}
    )
}
CLAIM = Claim("DCM", "accuracy", {"model": "dcm"}, "accuracy", 0.89, 0.01, "a")


@pytest.mark.parametrize(
    ("changes", "measured", "status"),
    [
        ({}, 0.88, "agrees"),
        ({"expected": 0.8901}, 0.88, "differs"),
        ({"expected": 0.8}, 0.88, "differs"),
        ({"expected": 0.8, "better": "higher"}, 0.88, "agrees"),
        ({"expected": 0.8, "better": "lower"}, 0.88, "differs"),
        ({"expected": 0.08, "minus": {"model": "svm"}}, 0.08, "agrees"),
        ({"expected": 1.1, "over": {"model": "svm"}}, 1.1, "agrees"),
        ({"minus": {"model": "edcm"}}, float("nan"), "not run"),
        ({"table": "absent"}, float("nan"), "not run"),
    ],
)
def test_status(changes, measured, status):
    table = replication_table([CLAIM._replace(**changes)], TABLES, {})
    assert table["measured"][0] == pytest.approx(measured, nan_ok=True)
    assert table["status"][0] == status
    if status == "agrees":
        check_replication(table, ["a"], {})
    else:
        with pytest.raises(BurstyError, match="DCM: "):
            check_replication(table, ["a"], {})
        check_replication(table.assign(checked=False), ["a"], {})


def test_only_a_corpus_that_is_not_required_may_be_missing():
    unreachable = {"a": "no host; use a mirror"}
    table = replication_table([CLAIM], TABLES, unreachable)
    assert table.loc[0, ["status", "note"]].tolist() == ["not run", "no host; use a mirror"]
    check_replication(table, ["b"], unreachable)
    with pytest.raises(BurstyError, match="a is missing: no host"):
        check_replication(table, ["a"], unreachable)


def test_a_comparison_gets_no_verdict():
    table = replication_table([CLAIM._replace(kind="comparison", expected=0.1)], TABLES, {})
    assert table.loc[0, ["status", "checked", "measured"]].tolist() == ["compared", False, 0.88]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"column": "acuracy"}, "has no column 'acuracy'"),
        ({"column": "model"}, "holds no numbers"),
        ({"corpus": ""}, "has 2 such rows; add one of 'corpus'"),
    ],
)
def test_a_claim_must_name_one_number(changes, message):
    with pytest.raises(BurstyError, match=message):
        replication_table([CLAIM._replace(**changes)], TABLES, {})
