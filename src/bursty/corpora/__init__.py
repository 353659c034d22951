"""The published corpora: their catalogue, their download and their layouts."""
