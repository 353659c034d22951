"""One vocabulary for training and held-out text, so that perplexities can be compared."""

import logging

from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike
from bursty.text.store import TokenStore
from bursty.text.vocabulary import UNK
from bursty.text.vocabulary_choice import VocabularyChoice
from bursty.text.word_list import read_word_list

log = logging.getLogger("bursty")


def share_vocabulary(
    parts: dict[str, TokenStore], min_count: int | None, word_list: PathLike | None = None
) -> dict[str, TokenStore]:
    """All parts in the words of a file, or in those seen `min_count` times in training.

    With neither, the words seen once stand in for unknown ones, unless the text has its own
    `<unk>`. Never seen in training, `<unk>` gets all of a back-off model's spare mass and hardly
    any of an interpolated model's, which would decide the comparison.
    """
    train = parts["train"]
    if word_list is None:
        min_count = min_count or (1 if UNK in train.tokens else 2)
        vocabulary = train.frequent_words(min_count)
    elif min_count is None:
        vocabulary = read_word_list(word_list, train.tokenizer)
    else:
        raise BurstyError("both a vocabulary and a min_count choose the words; give only one")
    shared = {part: text.with_vocabulary(vocabulary) for part, text in parts.items()}
    VocabularyChoice(vocabulary if word_list else None).check_coverage(shared["train"].tokens)
    if mapped := len(shared["train"].unknown):
        reason = "are not in the vocabulary" if word_list else f"occur under {min_count} times"
        log.info("%d words of the training text %s and become <unk>", mapped, reason)
    if UNK in shared["test"].tokens and UNK not in shared["train"].tokens:
        log.warning(
            "the test text has unknown words and the training text none, so perplexity mostly "
            "shows each method's guess at them; compare perplexity_known in perplexity.csv"
        )
    return shared
