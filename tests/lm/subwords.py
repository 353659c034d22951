"""Tiny tokenizers of the two libraries."""

import json

import sentencepiece


def sentencepiece_model(folder, lines, **options):
    settings = {"vocab_size": 60, "hard_vocab_limit": False, "minloglevel": 2, "num_threads": 1}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_prefix=folder / "sp", **settings | options
    )
    return folder / "sp.model"


def tokenizer_json(folder):
    """Byte-level BPE, as GPT-2's, with settings that a language model must not obey."""
    merges = [["Ġ", "t"], ["h", "e"], ["Ġt", "he"], ["t", "he"], ["Ġ", "i"], ["Ġi", "s"]]
    tokens = [
        *map(chr, [*range(33, 127), *range(161, 173), *range(174, 324)]),
        *map("".join, merges),
    ]
    level = {
        "type": "ByteLevel",
        "add_prefix_space": False,
        "trim_offsets": True,
        "use_regex": True,
    }
    settings = {
        "version": "1.0",
        "truncation": {
            "direction": "Right",
            "max_length": 3,
            "strategy": "LongestFirst",
            "stride": 0,
        },
        "added_tokens": [],
        "pre_tokenizer": level,
        "decoder": level,
        "model": {"type": "BPE", "vocab": {t: k for k, t in enumerate(tokens)}, "merges": merges},
    }
    (folder / "tokenizer.json").write_text(json.dumps(settings))
    return folder / "tokenizer.json"
