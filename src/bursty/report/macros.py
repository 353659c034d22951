"""numbers.tex: a macro for each headline value, so that prose cannot drift from the tables."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from bursty.report.blocks import Number, Ranking
from bursty.report.latex import escaped
from bursty.report.layout import named
from bursty.report.typeset import number, one_line

_DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]


def ranking_numbers(measure: str, ranking: Ranking) -> Iterator[Number]:
    """Each cell as the table prints it, and each corpus's best."""
    for corpus, values in ranking.values.items():
        for method, value in values.dropna().items():
            yield Number((measure, str(corpus), str(method)), number(value, ranking.decimals))
        if best := ranking.best(str(corpus)):
            yield Number(("best", measure, str(corpus)), number(values[best[0]], ranking.decimals))
            yield Number(("winner", measure, str(corpus)), " and ".join(map(named, best)))


def cell_numbers(
    rows: pd.DataFrame, keys: list[str], measures: dict[str, str], decimals: int, scale: float = 1
) -> Iterator[Number]:
    """`measures` gives the column for each macro's first word."""
    for row in rows.to_dict("records"):
        for measure, column in measures.items():
            if pd.notna(row.get(column)):
                name = (measure, *(str(row[key]) for key in keys))
                yield Number(name, number(scale * row[column], decimals))


def macros(numbers: Iterable[Number]) -> str:
    texts = dict(numbers)
    names = {parts: _macro_name(parts) for parts in texts}
    uses = Counter(names.values())
    lines = ["% Made by bursty from the CSV tables. In prose, write {} after a macro."]
    for parts, name in names.items():
        # Names such as a-b and a_b, or in another script, have the same letters.
        tag = _letters(str(zlib.crc32(repr(parts).encode()) % 10**6)) if uses[name] > 1 else ""
        lines.append(
            rf"\newcommand{{\{name}{tag}}}{{{escaped(one_line(texts[parts]))}}}"
            f"% {one_line(', '.join(parts))}"
        )
    return "\n".join(lines) + "\n"


def _macro_name(parts: Sequence[str]) -> str:
    """A macro's name holds letters only: accuracy, r8, dcm gives accuracyREightDcm."""
    name = "".join(map(_letters, parts))
    return name[0].lower() + name[1:]


def _letters(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Za-z]+|\d", plain)
    return "".join(_DIGITS[int(w)] if w.isdigit() else w[0].upper() + w[1:] for w in words) or "X"
