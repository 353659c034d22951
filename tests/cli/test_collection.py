"""`bursty burstiness`, `cluster` and `similar`."""

import csv
import json

import numpy as np
import pytest

from bursty import DirichletMultinomial
from bursty.cli import cluster, similar
from bursty.documents import clustering, similarity
from bursty.tables import read_table

LABELS = {"NA": "кот", "007": "dog"}


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    """Two classes of 30 bursty documents, with no word in common."""
    path = tmp_path_factory.mktemp("posts") / "posts.csv"
    source, generator = DirichletMultinomial(np.full(20, 0.3)), np.random.default_rng(0)
    with open(path, "w", newline="", encoding="utf-8") as stream:
        rows = csv.writer(stream)
        rows.writerow(["label", "text"])
        for label, stem in LABELS.items():
            for _ in range(30):
                words = source.sample_words(30, generator)
                rows.writerow([label, " ".join(f"{stem}{word}" for word in words)])
    return path


def test_the_help_offers_every_method():
    assert list(cluster._METHODS) == list(clustering.METHODS)
    assert list(similar._METHODS) == list(similarity.METHODS)


def test_burstiness_finds_the_dcm_the_better_model(bursty, posts):
    result = json.loads(bursty("burstiness", posts, "--json", "--sample", 7, "--top", 2).out)
    ratios = {row["model"]: row["ratio"] for row in result["class_perplexity"]}
    assert ratios["dcm"] < 0.6 < ratios["multinomial-tuned"]
    assert [len(row["text"].split()) for row in result["urn_samples"]] == [7, 7]
    assert len(result["bursty_words"]) == 4 and len(result["adaptation"]) == 40


def test_burstiness_of_one_word_in_one_class(bursty, posts, tmp_path):
    result = bursty("burstiness", posts, "--label", "007", "--word", "DOG3", "-o", tmp_path)
    assert result.status == 0 and "кот" not in result.out
    (row,) = read_table(tmp_path / "tables/word_repeats.csv").to_dict("records")
    once = [line.strip().split(",")[1].split().count("dog3") == 1 for line in posts.open()]
    assert (row["corpus"], row["word"]) == ("007", "dog3")
    assert row["once"] == pytest.approx(sum(once) / 30)
    assert (tmp_path / "figures/burstiness.pdf").read_bytes().startswith(b"%PDF")
    assert "“dog3”" in (tmp_path / "report.html").read_text("utf-8")


def test_clusters_recover_the_classes(bursty, posts, tmp_path):
    result = bursty("cluster", posts, "-o", tmp_path / "clusters.csv")
    assert "2 clusters; NMI with the labels 1.000" in result.out
    written = read_table(tmp_path / "clusters.csv")
    assert written.groupby("label")["cluster"].nunique().to_dict() == {"007": 1, "NA": 1}
    compared = json.loads(bursty("cluster", posts, "--compare", "--json").out)["methods"]
    assert [row["nmi"] for row in compared] == [1] * len(clustering.METHODS)


def test_a_number_of_clusters_is_chosen_and_each_has_a_typical_document(bursty, tmp_path):
    lines = ["pear plum", "pear plum fig", "plum fig", "saw nail", "saw nail axe", "nail axe"]
    (tmp_path / "in.txt").write_text("\n".join(lines))
    assert "2 clusters (a number chosen" in bursty("cluster", tmp_path / "in.txt").out
    rows = json.loads(bursty("cluster", tmp_path / "in.txt", "--json").out)["clusters"]
    described = {row["text"]: set(row["words"].split()) for row in rows}
    assert described == {line: set(line.split()) for line in (lines[1], lines[4])}


def test_neighbours_are_added_to_the_records(bursty, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("id,text\na,pear plum\nb,!\nc,saw\nd,plum pear\n")
    assert not bursty("similar", "in.csv", "--top", 1, "-o", "out.jsonl").out
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert rows[0] == {"id": "a", "text": "pear plum", "neighbour_1": "in.csv:5", "similarity_1": 1}
    assert rows[1] == {"id": "b", "text": "!", "neighbour_1": None, "similarity_1": None}
    (tmp_path / "asked.csv").write_text("id,text\nq,saw\n")
    bursty("similar", "in.csv", "--queries", "asked.csv", "--top", 1, "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("q,saw,in.csv:4,")


@pytest.mark.parametrize(
    ("lines", "query"),
    [(["今天天气很好", "这本书很好看"], "好看的书"), (["วันนี้อากาศดี", "ฉันชอบหนังสือ"], "หนังสือดี")],
)
def test_scripts_without_spaces_need_no_option(bursty, tmp_path, lines, query):
    (tmp_path / "in.txt").write_text("\n".join(lines), "utf-8")
    result = bursty("similar", tmp_path / "in.txt", "--query", query, "--json")
    assert json.loads(result.out)["neighbours"][0]["text"] == lines[1]


def test_burstiness_opens_with_the_bursty_words(bursty, posts):
    assert bursty("burstiness", posts).out.startswith("The most and least bursty words")


def test_similar_documents_share_the_querys_class(bursty, posts):
    result = bursty(
        "similar", posts, "--query", "Кот1 кот2", "--query", "zebra", "--top", 3, "--json"
    )
    rows = json.loads(result.out)["neighbours"]
    assert [(row["query"], row["label"]) for row in rows] == [("query 1", "NA")] * 3
    assert "query 2" in result.err


def test_precision_counts_a_class_of_thirty_as_29_neighbours(bursty, posts):
    rows = json.loads(bursty("similar", posts, "--compare", "--top", 59, "--json").out)["methods"]
    assert [row["precision"] for row in rows] == pytest.approx([29 / 59] * len(similarity.METHODS))


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("a b\nc\n", ["similar", "-o", "in.txt"], "would overwrite an input"),
        ("a b\nc\n", ["similar", "--compare", "-o", "x.csv"], "only prints scores"),
        ("a b\nc\n", ["cluster", "-k", 3], "3 clusters of 2 documents"),
        ("a b\nc\n", ["cluster", "-k", 2, "--compare"], "has no label, and --compare"),
        ("a b\nc\n", ["cluster", "-k", 2, "-o", "in.txt"], "would overwrite an input"),
        ("a b\nc\n", ["burstiness", "--word", "z"], "'z' is not among"),
        ("a b\nc\n", ["burstiness", "--word", "a b"], "is 2 words"),
        ("a b\nc\n", ["burstiness", "--label", "x"], "has no label, and --label"),
        ("a b\nb a\n", ["burstiness"], "only one distinct document"),
        ("...\n", ["burstiness"], "in.txt: no word is left"),
        ("a b\nc\n", ["similar", "--query", "z"], "none of its words"),
        ("a b\n", ["similar"], "nothing to search"),
    ],
)
def test_refusals(bursty, tmp_path, monkeypatch, text, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text(text)
    result = bursty(arguments[0], "in.txt", *arguments[1:])
    assert result.status == 1 and message in result.err and not result.out


@pytest.mark.parametrize("text", ["a\nb\n", "a\na a\n", "a b\n!\n"])
def test_the_smallest_corpora_still_give_a_report(bursty, tmp_path, text):
    (tmp_path / "in.txt").write_text(text)
    result = bursty("burstiness", tmp_path / "in.txt", "-o", tmp_path / "out", "--json")
    assert json.loads(result.out)["count_bands"] and (tmp_path / "out/report.html").exists()
