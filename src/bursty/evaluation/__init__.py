"""Folds, metrics, significance and the replication check."""
