import pytest

from bursty.records.document import Reading
from bursty.records.readers import read_documents
from bursty.runtime.errors import BurstyError, NeedsSetting


def labels_of(path, content, **settings):
    path.write_text(content, encoding="utf-8")
    reading = Reading(**{"needs_labels": True, "several_labels": True} | settings)
    return [each.labels for each in read_documents(path, reading)]


def table(*labels):
    return "text,label\n" + "".join(f'some words,"{label}"\n' for label in labels)


@pytest.mark.parametrize(
    ("name", "content", "separator"),
    [
        ("a.txt", "__label__a __label__b one\n__label__b two\n", None),
        ("a.jsonl", '{"text": "x", "labels": ["a", "b"]}\n{"text": "y", "labels": ["b"]}\n', None),
        ("a.csv", table("a | b|a", "b"), "|"),
        ("a.csv", table("['a', 'b']", "['b']"), ","),
    ],
)
def test_every_way_to_write_them(tmp_path, name, content, separator):
    assert labels_of(tmp_path / name, content, label_separator=separator) == [("a", "b"), ("b",)]
    with pytest.raises(BurstyError, match="a document has one class"):
        labels_of(tmp_path / name, content, label_separator=separator, several_labels=False)


def test_only_a_list_or_a_separator_can_give_no_label(tmp_path):
    assert labels_of(tmp_path / "a.jsonl", '{"text": "x", "label": []}\n') == [()]
    assert labels_of(tmp_path / "a.csv", table("a", ""), label_separator=";") == [("a",), ()]
    with pytest.raises(BurstyError, match="row 3 has no label"):
        labels_of(tmp_path / "a.csv", table("a", ""))


@pytest.mark.parametrize(
    ("labels", "separator"),
    [(["grain|wheat", "oil"], "|"), (["a, b", "a, c"], ","), (["a b", "a", "b"], " ")],
)
def test_labels_that_look_joined_stop_until_it_is_settled(tmp_path, labels, separator):
    with pytest.raises(NeedsSetting) as stop:
        labels_of(tmp_path / "a.csv", table(*labels))
    assert [remedy.value for remedy in stop.value.remedies] == [separator, "none"]
    found = labels_of(tmp_path / "a.csv", table(*labels), label_separator="none")
    assert found == [(label,) for label in labels]


def test_ordinary_names_do_not_stop(tmp_path):
    labels = ["Sci/Tech", "very good", "good", "C++", "C", "Food, drink", "R&D"]
    assert labels_of(tmp_path / "a.csv", table(*labels)) == [(label,) for label in labels]
