import numpy as np
import pytest

from bursty import AdaptiveModel


def bursty_documents(count, seed):
    """Sentences of one shape, whose nouns and verbs each document draws from an urn of its own."""
    rng = np.random.default_rng(seed)
    documents = []
    for _ in range(count):
        nouns = rng.choice(150, (25, 2), p=rng.dirichlet(np.full(150, 0.04)))
        verbs = rng.choice(40, 25, p=rng.dirichlet(np.full(40, 0.2)))
        lines = [f"the n{a} v{v} a n{b}" for (a, b), v in zip(nouns, verbs, strict=True)]
        documents.append("\n".join(lines))
    return documents


@pytest.fixture(scope="session")
def train():
    return bursty_documents(120, seed=0)


@pytest.fixture(scope="session")
def unseen():
    return bursty_documents(20, seed=1)


@pytest.fixture(scope="session", params=["open", "with <unk>"])
def model(request, train):
    extra = ["the <unk> v1 a <unk>"] * 5 if request.param != "open" else []
    return AdaptiveModel().fit(train + extra)
