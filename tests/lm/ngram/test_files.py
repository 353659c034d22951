"""ARPA files as others write them, and damage to either format."""

import gzip
import os
import random
import re

import numpy as np
import pytest

from bursty import BurstyError, NgramModel
from tests.lm.ngram.texts import random_lines

FUZZ_ROUNDS = int(os.environ.get("BURSTY_FUZZ_ROUNDS", "400"))
ARPA = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-1\t<unk>
-99\t<s>\t-0.5
-0.75\t</s>
-0.5\ttea\t-0.25
-0.625\tjam\t-0.125

\\2-grams:
-0.25\t<s> tea\t-0.0625
-0.375\ttea jam
-0.125\ttea </s>

\\3-grams:
-0.03125\t<s> tea jam

\\end\\
"""
SCORES = {"tea jam": -0.25 - 0.03125 - 0.875, "tea": -0.25 - 0.1875, "rye": -1.5 - 0.75}


@pytest.fixture
def load(tmp_path):
    def from_content(content, name="model.arpa", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return NgramModel.load(tmp_path / name, **options)

    return from_content


@pytest.mark.parametrize(
    "content",
    [
        ARPA,
        ARPA.replace("\n", "\r\n"),
        ARPA.replace("\t", "  ").replace("\n", " \n"),
        ARPA.replace("\n\n", "\n").rstrip(),
        ARPA.replace("=", "=     ").replace("ngram ", "ngram  "),
        ARPA.replace("-0.25\t", "-2.5E-01\t").replace("-0.125\n", "-.125\n").replace("-99", "-inf"),
        ARPA.replace("<s> tea jam", "<s> tea jam\t0").replace("-99", "0"),
        ARPA.replace("<unk>", "<UNK>"),
        "Made by a toolkit; the model starts at \\data\\ below\n\\ratio\n\n" + ARPA + "trailer",
        ARPA.encode("utf-16"),
        gzip.compress(ARPA.encode()),
    ],
    ids=range(11),
)
def test_dialects_give_the_same_scores(load, content):
    model = load(content)
    assert {line: model.score(line) for line in SCORES} == SCORES


def test_an_empty_order_needs_no_section_and_is_not_written(load, tmp_path):
    model = load(ARPA.replace("3=1", "3=1\nngram 4=0"))
    model.save(tmp_path / "again.arpa")
    again = NgramModel.load(tmp_path / "again.arpa")
    assert (model.order, again.order) == (4, 3)
    assert {line: again.score(line) for line in SCORES} == SCORES


def test_a_zero_backoff_is_written_below_the_top_order(load, tmp_path):
    load(ARPA).save(tmp_path / "again.arpa")
    rows = [line.split("\t") for line in (tmp_path / "again.arpa").read_text().splitlines()]
    backoffs = {row[1]: row[2:] for row in rows if len(row) > 1}
    assert backoffs["</s>"] == backoffs["<unk>"] == backoffs["tea jam"] == ["0"]
    assert backoffs["<s> tea jam"] == []


@pytest.mark.parametrize("name", ["model.binary", "model.arpa", "model"])
def test_a_kenlm_binary_is_named(load, name):
    with pytest.raises(BurstyError, match=r"is a KenLM binary.*ARPA"):
        load(b"mmap lm http://kheafield.com/code format version 5\n\0" + b"\0\x80" * 99, name)


@pytest.mark.parametrize("name", ["model.binary", "model.KLM", "model.arpa.bin"])
def test_our_format_is_not_written_under_kenlms_names(load, name, tmp_path):
    with pytest.raises(BurstyError, match="build_binary"):
        load(ARPA).save(tmp_path / name)
    assert not (tmp_path / name).exists()


def test_arpa_under_another_name_is_read(load):
    assert load(gzip.compress(ARPA.encode()), "lm.gz").score("tea") == SCORES["tea"]


def test_a_files_own_words_are_kept(load):
    for word in "e\u0301", "a\xa0b", "\\end\\", "\\", "-1.5":
        assert load(ARPA.replace("jam", word)).score(f"tea {word}") == SCORES["tea jam"]
    latin = load(ARPA.replace("jam", "é").encode("latin-1"), encoding="latin-1")
    assert latin.score("tea é") == SCORES["tea jam"]


def test_an_ngram_whose_context_was_pruned_is_used(load):
    model = load(ARPA.replace("3=1", "3=2").replace("\n\n\\end", "\n-0.5\tjam tea jam\n\\end"))
    assert [s for _, s in model.score_tokens("jam tea jam")] == [-1.125, -0.625, -0.5, -0.875]
    assert model.score("tea jam") == SCORES["tea jam"]


def test_lines_may_come_in_any_order(load, tmp_path):
    lines = random_lines(0, 300, 40)
    model = NgramModel(4).fit(lines)
    model.save(tmp_path / "sorted.arpa")
    rng = random.Random(0)

    def shuffle(match):
        entries = match[0].splitlines(keepends=True)
        return "".join(rng.sample(entries, len(entries)))

    shuffled = re.sub(r"(?m)(^.*\t.*\n)+", shuffle, (tmp_path / "sorted.arpa").read_text())
    np.testing.assert_array_equal(load(shuffled).score(lines), model.score(lines))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\\n", "", r"line 21: the file ends before \\end"),
        ("\\data\\", "", r"ends before \\data"),
        ("\\3-grams:", "\\4-grams:", "line 18: found"),
        ("2=3", "2=4", "line 18: 3 2-grams end here, but the header declares 4"),
        ("2=3", "2=99999999999", "too many to hold"),
        ("2=3", "2=three", "line 3: expected"),
        ("-0.375\ttea jam", "-0.375\ttea rye", "line 15: 'rye' is not among the 1-grams"),
        ("-0.375\ttea jam", "-0.375\ttea", "line 15: has 2 fields"),
        ("-0.375\ttea jam", "-0.375\ttea </s>", "'tea </s>' twice"),
        ("-0.375", "0.375", "line 15: '0.375' is not the log10 of a probability"),
        ("-0.375", "nan", "line 15: 'nan'"),
        ("-0.375", "-0,375", "line 15: '-0,375'"),
        ("-0.0625", "inf", "line 14: 'inf' is not the log10 of a back-off weight"),
        ("\tjam\t", "\ttea\t", "line 11: 'tea' is listed twice"),
        ("\t</s>", "\trye", "lack </s>"),
        ("\\data\\", "iARPA\n\\data\\", "line 1: .*compile-lm"),
    ],
)
def test_a_malformed_file_is_named_with_its_line(load, old, new, message):
    with pytest.raises(BurstyError, match=f"model.arpa: .*{message}"):
        load(ARPA.replace(old, new, 1))


def test_every_cut_is_noticed(load):
    for end in range(len(ARPA.rstrip())):
        with pytest.raises(BurstyError, match=r"model\.arpa: line \d+"):
            load(ARPA[:end])


def test_fuzzed_arpa_is_refused_or_usable(load):
    rng = random.Random(0)
    pieces = [
        b"",
        b"\n",
        b"\t",
        b" ",
        b"\\",
        b"-",
        b".",
        b"e",
        b"9" * 30,
        b"\xff",
        b"\0",
        b"<s>",
        b"tea",
    ]
    outcomes = set()
    for _ in range(FUZZ_ROUNDS):
        content = bytearray(ARPA.encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            content[at : at + rng.choice([0, 1, 1, 4, 15])] = rng.choice(pieces)
        try:
            model = load(bytes(content))
        except BurstyError as error:
            assert "model.arpa" in str(error) and len(str(error)) < 500
            outcomes.add("refused")
        else:
            assert not np.isnan(model.score(list(SCORES))).any()
            outcomes.add("read")
    assert outcomes == {"refused", "read"}


def test_any_damage_to_a_native_file_is_noticed(load, tmp_path):
    load(ARPA).save(tmp_path / "good.lm")
    good = (tmp_path / "good.lm").read_bytes()
    rng = random.Random(0)
    for at in range(len(good)):
        flipped = good[:at] + bytes([good[at] ^ 1 << rng.randrange(8)]) + good[at + 1 :]
        for content in flipped, good[:at], good + bytes(at + 1):
            with pytest.raises(BurstyError, match=r"bad\.lm: .*byte"):
                load(content, "bad.lm")
