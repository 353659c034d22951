"""Where text comes from: downloads and readers."""
