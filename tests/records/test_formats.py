"""Inputs whose name does not say what they are."""

import pytest

from bursty.runtime import storage
from bursty.runtime.errors import BurstyError
from tests.archives import zip_of
from tests.records.reading import read_labelled, read_unlabelled, stream_documents


def texts(path, **settings):
    return [document.text for document in read_unlabelled(path, **settings)]


@pytest.mark.parametrize(
    "opening",
    [
        "{}",
        "__label__x marks a class",
        "Text, label, and other things",
        "content; topic",
    ],
)
def test_prose_that_quotes_a_format_stays_prose(write, caplog, opening):
    lines = [opening, "the cat sat", "well, the dog ran", "and so on"]
    assert texts(write("a.txt", "\n".join(lines))) == lines
    assert not caplog.text


@pytest.mark.parametrize("opening", ['{"text": "a record"}', '[{"text": "x"}] is an array'])
def test_prose_that_opens_with_a_record_stops(write, opening):
    path = write("a.txt", f"{opening}\nthe cat sat\n")
    with pytest.raises(BurstyError, match="format='text'"):
        texts(path)
    assert texts(path, format="text") == [opening, "the cat sat"]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"a cat,\nsitting"\n2,a dog\n',
        'review;stars\n"a cat,\nsitting";1\na dog;2\n',
        'Export of May\n\ntext,label\n"a cat,\nsitting",x\na dog,y\n',
        'sep=;\ntext;label\n"a cat,\nsitting";x\na dog;y\n',
    ],
)
def test_a_table_on_standard_input_needs_its_format(pipe, content):
    with pytest.raises(BurstyError, match="format='csv' if it is a table, or format='text'"):
        texts(pipe(content.encode()))
    assert texts(pipe(content.encode()), format="csv") == ["a cat,\nsitting", "a dog"]


@pytest.mark.parametrize(
    "content",
    [
        '[\n {"text": "a cat,\\nsitting"},\n {"text": "a dog"}\n]\n',
        '{"text": "a cat,\\nsitting", "html": "%s"}\n{"text": "a dog"}\n' % ("x" * 200_000),
    ],
    ids=range(2),
)
def test_records_on_standard_input(pipe, content):
    assert texts(pipe(content.encode())) == ["a cat,\nsitting", "a dog"]


def test_records_under_a_stray_line_are_not_taken_for_prose(pipe):
    with pytest.raises(BurstyError, match="line 1 is not valid JSON"):
        texts(pipe(b"// exported\n" + b'{"text": "a"}\n' * 2))


def test_regular_rows_with_unknown_names_stop(pipe):
    lines = ["docstring,package", *(f"does thing {n},os" for n in range(6))]
    with pytest.raises(BurstyError, match="its lines are rows cut at ','"):
        texts(pipe("\n".join(lines).encode()))
    assert texts(pipe("\n".join(lines).encode()), format="text") == lines


def test_the_text_is_the_column_that_does_not_repeat(write):
    rows = [("好", "今天天气很好"), ("坏", "明天下雨"), ("好", "我们去公园"), ("坏", "在家看书")]
    path = write("a.tsv", "".join(f"{label}\t{text}\n" for label, text in rows))
    assert [(each.label, each.text) for each in read_labelled(path)] == rows


def test_verse_with_a_comma_in_every_line_stays_verse(write):
    lines = ["Content, I sit", *["Alone, I watch"] * 9]
    assert texts(write("a.txt", "\n".join(lines))) == lines


def test_a_folder_of_one_file_is_one_document(write):
    assert texts(write("inbox/1.txt", "one\ntwo\n").parent) == ["one\ntwo\n"]
    assert texts(write("lines.zip", zip_of({"1.txt": b"one\ntwo\n"}))) == ["one", "two"]


@pytest.mark.parametrize(
    "content", [storage.MAGIC + bytes(24), b"# tokenizer: words\n\n\\data\\\nngram 1=3\n"]
)
def test_a_model_is_not_text(write, content):
    with pytest.raises(BurstyError, match="is a model, where text is needed"):
        list(stream_documents(write("model", content)))
