"""How the labelled corpora were divided."""

from bursty.report.blocks import Section, Table, Tables, names
from bursty.report.layout import named

# Published splits share a few documents.
_MANY = 0.1


def section(tables: Tables) -> Section:
    findings: list[str] = []
    warnings: list[str] = []
    for corpus, rows in tables["splits"].groupby("corpus", sort=False):
        if shared := rows["test_in_train"].sum():
            tested = rows["test"].sum()
            (warnings if shared > _MANY * tested else findings).append(
                f"In {named(corpus)}, {shared:,} of the {tested:,} test documents have the same "
                "words as a training document. The split came with the corpus, and is used as is."
            )
        if classes := rows["untested_classes"].iloc[0]:
            warnings.append(
                f"In {named(corpus)}, these classes are not tested, being too small to split or "
                f"absent from the test set that was given: {classes}."
            )
    shared = tables["splits"].groupby("corpus", sort=False)["test_in_train"].sum()
    if clean := list(shared.index[shared == 0]):
        findings.append(f"No test document repeats a training document in {names(clean)}.")
    return Section(
        "Splits",
        "Are the test documents new to the classifiers, and is every class tested?",
        [Table("Documents in each fold", tables["splits"], folded=True)],
        findings,
        warnings,
    )
