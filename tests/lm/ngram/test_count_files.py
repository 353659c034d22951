"""Counts in SRILM's plain format give the model that their text would."""

import random
from collections import Counter

import pytest

from bursty import AdaptiveModel, BurstyError, NgramModel, load, read
from bursty.lm.ngram.smoothing import SMOOTHING_METHODS
from tests.lm.ngram.texts import random_lines

FIRST, SECOND = (
    random_lines(0, 150, 40, extra=["7", "é"]),
    random_lines(1, 150, 60, extra=["<unk>"]),
)


def counted(lines, order):
    sentences = [["<s>", *line.split(), "</s>"] for line in lines]
    return Counter(
        " ".join(words[k : k + n])
        for words in sentences
        for n in range(1, order + 1)
        for k in range(len(words) - n + 1)
    )


def spelt(counts):
    return [f"{ngram}\t{count}\n" for ngram, count in counts.items()]


def test_the_file_lists_every_n_gram_with_its_count(tmp_path):
    NgramModel(3).write_counts(FIRST, tmp_path / "counts")
    lines = (tmp_path / "counts").read_text("utf-8").splitlines(keepends=True)
    assert sorted(lines) == sorted(spelt(counted(FIRST, 3)))


@pytest.mark.parametrize(
    "options",
    [
        *(["--smoothing", method] for method in SMOOTHING_METHODS),
        *(
            ["--order", 1],
            ["--order", 3],
            ["--min-count", 4],
            ["--vocab-size", 9],
            ["--prune", "0,1"],
        ),
    ],
    ids=str,
)
def test_summed_files_give_the_texts_model_byte_for_byte(bursty, write, tmp_path, options):
    texts = write("a.txt", "\n".join(FIRST)), write("b.txt", "\n".join(SECOND))
    counts = tmp_path / "a.counts", tmp_path / "b.counts.gz"
    for text, path in zip(texts, counts, strict=True):
        assert bursty("lm", "count", text, "-o", path).status == 0
    bursty("lm", "train", *texts, *options, "-o", tmp_path / "text.lm")
    bursty("lm", "train", *counts, "--format", "counts", *options, "-o", tmp_path / "counts.lm")
    assert (tmp_path / "counts.lm").read_bytes() == (tmp_path / "text.lm").read_bytes()


def test_lines_come_in_any_order_and_tuning_takes_text(bursty, write, tmp_path):
    lines = [line.replace("\t", " ") for line in spelt(counted(FIRST, 3))]
    random.Random(0).shuffle(lines)
    inputs = (
        write("c", "".join(lines)),
        "--format",
        "counts",
        "--tune",
        write("t", "\n".join(SECOND)),
    )
    bursty("lm", "train", *inputs, "--order", 3, "-o", tmp_path / "model.lm")
    expected = NgramModel(3).fit(FIRST, SECOND).score(SECOND)
    assert load(tmp_path / "model.lm").score(SECOND) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (spelt(counted(FIRST, 2)), "stop at order 2.*order='2'"),
        (spelt(counted(FIRST, 2)) + spelt(counted(SECOND, 3)), "not the sum of the 3-grams"),
        ([line for line in spelt(counted(FIRST, 3)) if "\t1\n" not in line], "no cut-off"),
        (["a b c\t1\n"], "no single words"),
        (["a\t1\n", "\n", "a b\t0.5\n"], "line 3 is 'a b"),
        (["12\n"], "line 1"),
        ([f"a\t{2**31}\n"], "occurrences"),
    ],
)
def test_counts_that_no_text_could_give_are_refused(write, lines, message):
    with pytest.raises(BurstyError, match=message):
        NgramModel(3).fit(read(write("counts", "".join(lines)), format="counts"))


def test_counts_are_never_taken_for_text(write):
    path = write("counts", "".join(spelt(counted(FIRST, 2))))
    with pytest.raises(BurstyError, match="format='counts'"):
        NgramModel(2).fit(path)
    with pytest.raises(BurstyError, match="plain n-gram"):
        AdaptiveModel(2).fit(read(path, format="counts"))
