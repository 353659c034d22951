import numpy as np
import pytest
from scipy import stats

from bursty import BurstyError, DirichletMultinomial
from bursty.studies import word_counts
from bursty.studies.word_counts import WordCounts, extremes

WORDS = list("abcdef")


@pytest.fixture(scope="module")
def counts():
    source = DirichletMultinomial([3, 1.5, 0.8, 0.4, 0.2, 0.1])
    return np.array([source.sample(length % 50, seed=length) for length in range(1, 200)])


def test_predictions_are_scipys_marginals_on_the_real_lengths(counts):
    table = WordCounts(counts, WORDS).word("c")
    alpha = DirichletMultinomial().fit(counts).alpha
    x, n = table["count"].to_numpy()[:, None], counts.sum(axis=1)
    dcm = stats.betabinom.pmf(x, n, alpha[2], alpha.sum() - alpha[2])
    multinomial = stats.binom.pmf(x, n, counts[:, 2].sum() / counts.sum())
    np.testing.assert_allclose(table["dcm"], dcm.mean(axis=1), rtol=1e-6)
    np.testing.assert_allclose(table["multinomial"], multinomial.mean(axis=1), rtol=1e-6)
    np.testing.assert_allclose(table["observed"], (counts[:, 2] == x).mean(axis=1))


def test_a_band_is_the_mean_of_its_words(counts, monkeypatch):
    monkeypatch.setattr(word_counts, "BANDS", {"common": 0, "average": 2, "rare": 6})
    fitted = WordCounts(counts[:, ::-1], WORDS[::-1])
    bands, columns = fitted.bands(), ["observed", "multinomial", "dcm"]
    assert bands["band"].unique().tolist() == ["common", "average"]
    expected = np.mean([fitted.word(word)[columns] for word in "cdef"], axis=0)
    np.testing.assert_allclose(bands.loc[bands["band"] == "average", columns], expected)


def test_adaptation_by_hand():
    fitted = WordCounts([[2, 0, 0], [1, 1, 0], [0, 2, 0], [2, 0, 0]], ["a", "b", "unseen"])
    table = fitted.adaptation()
    assert table["word"].tolist() == ["a", "b"]
    assert table["prior"].tolist() == [3 / 4, 2 / 4]
    assert table["adaptation"].tolist() == [2 / 3, 1 / 2]
    # In two draws, P(twice) / P(once or more) = p / (2 - p).
    assert table["expected"].tolist() == pytest.approx([5 / 11, 3 / 13])
    with pytest.raises(BurstyError, match="'unseen' is not among"):
        fitted.word("unseen")


def test_the_extremes_are_the_bursty_and_the_once_only_word():
    counts = np.random.default_rng(0).poisson(1, (100, 6))
    counts[:, 1], counts[:, 4] = np.tile([5, 0], 50), 1
    table = extremes(WordCounts(counts, WORDS).adaptation(), top=1)
    assert table[["end", "word"]].to_numpy().tolist() == [["most", "b"], ["least", "e"]]


def test_a_corpus_of_one_word():
    table = WordCounts([[1], [3]], ["a"]).word("a")
    assert table["dcm"].tolist() == table["multinomial"].tolist() == table["observed"].tolist()
