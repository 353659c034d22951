import re
from pathlib import Path

from bursty.tables import read_table

ROOT = Path(__file__).parents[1]


def test_the_measured_figures_are_those_of_the_reference_run():
    tables = ROOT / "results/reference/tables"
    accuracy = read_table(tables / "accuracy.csv").set_index(["corpus", "model"]).accuracy
    perplexity = read_table(tables / "perplexity.csv").query("corpus == 'ptb' and order == 5")
    perplexity = perplexity.set_index("method").perplexity
    models = "multinomial", "dcm", "multinomial-tuned", "svm", "dcm-discriminative", "dcm-mix"
    expected = [f"{accuracy['20news', model]:.3f}" for model in models]
    expected += [f"{perplexity['modified-kneser-ney']:.2f}", f"{perplexity['adaptive']:.1f}"]
    assert re.findall(r"(?m)([\d.]+) \|$", (ROOT / "README.md").read_text("utf-8")) == expected
