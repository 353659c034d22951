import unicodedata

import pytest

from bursty import BurstyError, NgramModel, read

WORD = "a" + "\u0301\u0316" * 100_000


@pytest.mark.parametrize("tokenizer", ["whitespace", "words", "letters", "characters"])
def test_a_word_of_stacked_marks_is_refused(tokenizer):
    model = NgramModel(2, tokenizer=tokenizer).fit(["tea and jam"])
    for use in model.score, model.next, model.fit:
        with pytest.raises(BurstyError, match="1,000 combining marks"):
            use(f"tea {WORD}")


@pytest.mark.parametrize("start", [1, 999, 1000, 1001])
@pytest.mark.parametrize("mark", ["\u0301", "\u0f73"])
def test_the_limit_is_exact_wherever_the_marks_stand(start, mark):
    word = "x" * start + mark * 1000
    assert NgramModel(1).fit([word]).vocabulary.words[-1] == unicodedata.normalize("NFC", word)
    with pytest.raises(BurstyError, match="combining marks"):
        NgramModel(1).fit([word + mark])


def test_a_label_of_stacked_marks_is_refused_with_its_place(write):
    with pytest.raises(BurstyError, match=r"a\.jsonl.*combining marks"):
        list(
            read(write("a.jsonl", f'{{"text": "tea", "label": "{WORD}"}}\n'), label_column="label")
        )
