"""A generated table is read as the records it was made from, or stops. Never a third thing."""

import csv
import datetime
import decimal
import io
import json
import random
from typing import NamedTuple

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from bursty.records.writers import writing_records
from bursty.runtime import streams
from bursty.runtime.errors import BurstyError
from tests.records.reading import read_labelled, read_unlabelled

WORDS = ["the", "pear", "saw", "needs", "water,", "dull;", '"fine"', '12"', "text", "café", "a|b"]
LIKE_HEADERS = ["Comment", "text", "label", "review", "Content", "id", "topic"]
NAMES = {
    "text": ["text", "TEXT", "Review", "body", "Wortlaut", "v2", "What did you think of it?"],
    "label": ["label", "Label", "category", "mood", "v1"],
    "key": ["id", "key", "Nr"],
}
KINDS = [",", ";", "\t", "|", "xlsx", "parquet", "jsonl", "json"]


class Made(NamedTuple):
    roles: list
    header: list | None
    title: list
    rows: list


def made_up(rng, kind):
    def text():
        if rng.random() < 0.1:
            return rng.choice(LIKE_HEADERS)
        words = " ".join(rng.choices(WORDS, k=rng.randint(3, 9)))
        return rng.choice([words] * 5 + [f"{words}\nand {words}", f" {words}"])

    labels = rng.choice([["pos", "neg"], ["0", "1", "2"], ["review", "news"], ["very good", "NA"]])
    roles = rng.choice([["text"], ["text", "label"], ["text", "key"], ["text", "label", "key"]])
    rng.shuffle(roles)
    prefix = rng.choice(["", "doc"])
    rows = [
        [{"text": text(), "label": rng.choice(labels), "key": f"{prefix}{n}"}[r] for r in roles]
        for n in range(rng.choice([4, 8, 40]))
    ]
    is_sheet = kind not in ("parquet", "jsonl", "json")
    header = [rng.choice(NAMES[r]) for r in roles] if not is_sheet or rng.random() < 0.7 else None
    titles = [[], [], [["Reviews"]], [["Survey of May, 2024"], []]]
    title = rng.choice(titles) if is_sheet and header and len(roles) > 1 else []
    # Nothing tells these from a header, or from the header again.
    if header in rows or (not header and rows[0][roles.index("text")] in LIKE_HEADERS):
        return made_up(rng, kind)
    return Made(roles, header, title, rows)


def saved(made, kind, rng):
    grid = [*made.title, *[made.header] * bool(made.header), *made.rows]
    records = [dict(zip(made.header, row, strict=True)) for row in made.rows if made.header]
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for row in grid:
            book.active.append(row)
        book.save(content := io.BytesIO())
    elif kind == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), content := io.BytesIO())
    elif kind == "json":
        return "a.json", json.dumps(records, indent=rng.choice([None, 1]))
    elif kind == "jsonl":
        return "a.jsonl", "\n".join(map(json.dumps, records))
    else:
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(content := io.StringIO(), delimiter=kind, quoting=quoting).writerows(grid)
        return "a.tsv" if kind == "\t" else "a.csv", content.getvalue()
    return f"a.{kind}", content.getvalue()


def read_back(path):
    if path.suffix == ".parquet":
        return [list(row.values()) for row in pyarrow.parquet.read_table(path).to_pylist()]
    with open(path, newline="", encoding="utf-8") as file:
        if path.suffix == ".jsonl":
            return [list(json.loads(line).values()) for line in file]
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))[1:]


def write_back(documents, path):
    with writing_records(path) as write:
        for document in documents:
            write([document], {"result": ["r"]})
    return [row[:-1] for row in read_back(path)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_is_read_as_it_was_made_or_stops(write, tmp_path, kind):
    read = 0
    for seed in range(count := 60 if kind == "xlsx" else 200):
        rng = random.Random(f"{kind}{seed}")
        made = made_up(rng, kind)
        path, labelled = write(*saved(made, kind, rng)), "label" in made.roles
        try:
            documents = (read_labelled if labelled else read_unlabelled)(path, keeps_records=True)
        except BurstyError:
            # The settings must then be enough.
            columns = {f"{r}_column": made.roles.index(r) + 1 for r in made.roles if r != "key"}
            settings = {"header": bool(made.header), "keeps_records": True, **columns}
            settings |= {"separator": kind, "quotes": True} if len(kind) == 1 else {}
            documents = read_unlabelled(path, **settings)
        else:
            read += 1
        cells = dict(zip(made.roles, zip(*made.rows, strict=True), strict=True))
        assert [each.text for each in documents] == [text.strip() for text in cells["text"]], made
        assert not labelled or [each.label for each in documents] == list(cells["label"]), made
        suffix = rng.choice([".jsonl", ".parquet", *[".csv", ".tsv"] * (len(kind) == 1)])
        assert write_back(documents, tmp_path / f"out{suffix}") == made.rows, made
    assert read > 0.6 * count


def test_cells_return_unchanged(write, tmp_path):
    rows = [["007", " padded text here ", "=A1"], ["1e3", "two\r\nlines\rhere", ""]]
    csv.writer(content := io.StringIO()).writerows([["", "text", ""], *rows])
    documents = read_unlabelled(write("a.csv", content.getvalue()))
    assert documents[1].text == "two\nlines\nhere"
    assert write_back(documents, tmp_path / "out.tsv") == rows
    assert (tmp_path / "out.tsv").read_text().startswith("\ttext\t\tresult\n")


def test_parquet_types_return(tmp_path):
    table = pyarrow.table(
        {
            "text": pyarrow.array(["a", None], pyarrow.large_string()),
            "n": pyarrow.array([1, None], pyarrow.int8()),
            "when": pyarrow.array([1, 2], pyarrow.timestamp("ns", "UTC")),
            "day": [datetime.date(2020, 1, 2), None],
            "price": [decimal.Decimal("1.10"), None],
            "kind": pyarrow.array(["x", "y"]).dictionary_encode(),
            "more": [{"tags": ["a"], "raw": b"\xff"}, None],
        }
    )
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    documents = read_unlabelled(tmp_path / "a.parquet", keeps_records=True)
    write_back(documents, tmp_path / "out.parquet")
    again = pyarrow.parquet.read_table(tmp_path / "out.parquet").drop_columns("result")
    assert again.schema == table.schema and again.to_pylist() == table.to_pylist()
    as_json = write_back(documents, tmp_path / "out.jsonl")[0]
    assert as_json[3:] == ["2020-01-02", "1.10", "x", {"tags": ["a"], "raw": "/w=="}]


@pytest.mark.parametrize("kind", ["\t", ",", "jsonl", "json"])
def test_a_table_is_not_read_whole(pipe, monkeypatch, kind):
    from bursty import read

    monkeypatch.setattr(streams, "PIECE_BYTES", 1 << 14)
    made = Made([], ["text", "label"], [], [['a "fine" film', "pos"]] * 50_000)
    name, content = saved(made, kind, random.Random(1))
    documents = read(pipe(content.encode()), format=name[2:])
    assert next(documents).text == 'a "fine" film'
    assert streams.sys.stdin.buffer.tell() < len(content) / 5
    assert sum(1 for _ in documents) == 49_999
