"""A module per experiment: arrays in, a tidy table out."""
