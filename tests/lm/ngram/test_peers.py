"""Agreement with KenLM and IRSTLM. `bash benchmarks/build_peers.sh` builds them."""

import re
import subprocess
from pathlib import Path

import pytest

from benchmarks.peers import KENLM, query_perplexity
from bursty import Mixture, NgramModel
from bursty.lm.ngram.smoothing import SMOOTHING_METHODS
from tests.lm.ngram.texts import random_lines
from tests.peers import needs

IRSTLM = Path("/usr/lib/irstlm/bin")
ORDERS = range(2, 7)


def run(*command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("peers")
    (folder / "train").write_text("\n".join(random_lines(0, 8000, 4000, 15)) + "\n")
    (folder / "test").write_text("\n".join(random_lines(1, 300, 4000, 15)) + "\n")
    return folder / "train", folder / "test"


def assert_query_agrees(model, test, arpa):
    model.save(arpa)
    expected = query_perplexity(run(KENLM / "query", "-v", "summary", arpa, text=test.read_text()))
    assert model.perplexity(test) == pytest.approx(expected, rel=1e-6)


@needs(KENLM / "lmplz")
@pytest.mark.parametrize(
    ("order", "prune"), [*((n, [0]) for n in ORDERS), (4, [0, 1]), (3, [1, 2])]
)
def test_modified_kneser_ney_is_lmplzs_and_we_read_its_file(texts, order, prune, tmp_path):
    (train, test), arpa = texts, tmp_path / "lmplz.arpa"
    options = ["-o", str(order), "-S", "200M", "--discount_fallback", "--prune", *map(str, prune)]
    run(KENLM / "lmplz", *options, "--text", train, "--arpa", arpa)
    theirs = query_perplexity(run(KENLM / "query", "-v", "summary", arpa, text=test.read_text()))
    assert NgramModel.load(arpa).perplexity(test) == pytest.approx(theirs, rel=1e-6)
    assert NgramModel(order, prune=prune).fit(train).perplexity(test) == pytest.approx(
        theirs, rel=1e-4
    )


@needs(KENLM / "lmplz")
def test_our_arpa_lines_have_lmplzs_fields(texts, tmp_path):
    theirs, ours = tmp_path / "lmplz.arpa", tmp_path / "our.arpa"
    options = ["-o", "3", "-S", "200M", "--discount_fallback", "--prune", "0", "1"]
    run(KENLM / "lmplz", *options, "--text", texts[0], "--arpa", theirs)
    NgramModel(3, prune=[0, 1]).fit(texts[0]).save(ours)

    def backoffs(path):
        rows = [line.split("\t") for line in path.read_text().splitlines() if "\t" in line]
        return {row[1]: float(row[2]) if row[2:] else None for row in rows}

    assert backoffs(ours) == pytest.approx(backoffs(theirs), abs=1e-3)


@needs(KENLM / "query")
@pytest.mark.parametrize("method", SMOOTHING_METHODS[1:])
def test_query_gives_our_perplexity_from_our_file(texts, method, tmp_path):
    for order in ORDERS:
        assert_query_agrees(
            NgramModel(order, method).fit(texts[0]), texts[1], tmp_path / "our.arpa"
        )


@needs(KENLM / "query")
def test_query_reads_pruned_mixed_and_compressed_files(texts, tmp_path):
    train, test = texts
    model, other = (
        NgramModel(4, tokenizer="words").fit(train),
        NgramModel(2, tokenizer="words").fit(test),
    )
    emptied = NgramModel(3, prune=[0, 0, 10**6]).fit(train)
    for edited in model.pruned(size=20_000), Mixture([model, other]).merged(), emptied:
        assert_query_agrees(edited, test, tmp_path / "our.arpa.gz")


@needs(IRSTLM / "tlm")
@pytest.mark.parametrize("options", [["-lm=wb"], ["-lm=sb", "-bo=yes"], ["-lm=wb", "-ps=no"]])
def test_we_give_irstlms_perplexity_on_its_files(texts, options, tmp_path):
    train, test, arpa = tmp_path / "train", tmp_path / "test", tmp_path / "irstlm.arpa"
    for plain, marked in zip(texts, (train, test), strict=True):
        marked.write_text("".join(f"<s> {line} </s>\n" for line in plain.read_text().splitlines()))
    run(IRSTLM / "tlm", f"-tr={train}", "-n=4", f"-o={arpa}", *options)
    model = NgramModel.load(arpa)
    # This --dub removes IRSTLM's own penalty for unknown words.
    output = run(
        IRSTLM / "compile-lm", arpa, f"--eval={test}", f"--dub={len(model.vocabulary) + 1}"
    )
    assert model.perplexity(test) == pytest.approx(
        float(re.search(r" PP=(\S+)", output)[1]), abs=0.01
    )
