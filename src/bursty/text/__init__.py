"""Text to integers: tokenizers, the vocabulary and the token store."""
