"""A module per study: its figures, its tables as readers see them, and its findings."""
