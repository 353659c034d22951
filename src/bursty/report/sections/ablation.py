"""What each part of the adaptive model buys."""

from bursty.report.blocks import Section, Table, Tables
from bursty.report.layout import named
from bursty.report.sections import adaptive

draw_ablation = adaptive.draw_adaptive
show_ablation = adaptive.show_adaptive


def section(tables: Tables) -> Section:
    table, findings = tables["ablation"], []
    for corpus, rows in table.groupby("corpus", sort=False):
        perplexities = rows["perplexity"].to_numpy()
        best = int((perplexities[1:] / perplexities[:-1]).argmin()) + 1
        findings.append(
            f"On {named(corpus)}, the largest step is adding {rows['model'].iloc[best]}, "
            f"after which perplexity is {adaptive.change(*perplexities[best - 1 : best + 1])}."
        )
    return Section(
        "Parts of the adaptive model",
        "What does each part of the adaptive model buy?",
        [Table("Test perplexity as parts are added, one after another", show_ablation(table))],
        [*findings, "Parts overlap, so one that is added earlier gets more of the credit."],
    )
