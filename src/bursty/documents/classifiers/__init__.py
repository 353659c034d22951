"""The classifiers, a module each, and what they share."""
