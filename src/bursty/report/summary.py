"""summary.txt: what a run ends with in the terminal."""

from bursty.report import typeset
from bursty.report.blocks import Tables
from bursty.report.layout import named
from bursty.report.render import rankings
from bursty.report.sections import classification, corpora, verdicts


def summary(tables: Tables) -> str:
    """The main tables, what they must not be read without, and the verdicts."""
    ranked = rankings("classification", tables) | rankings("smoothing", tables)
    parts = [f"{one.legend}\n{typeset.plain(typeset.ranked(one))}" for one in ranked.values()]
    notes: list[str] = []
    if "corpora" in tables:
        texts = tables["corpora"].dropna(subset="unknown_rate").to_dict("records")
        notes += (f"{named(row['corpus'])}: {corpora.unknown_words(row)}" for row in texts)
    if "top_words" in tables:
        notes += classification.giveaways(tables["top_words"])
    if "replication" in tables:
        section = verdicts.section(tables)
        notes += (*section.findings, *section.warnings)
    return "\n".join([*parts, "".join(typeset.one_line(note) + "\n" for note in notes)])
