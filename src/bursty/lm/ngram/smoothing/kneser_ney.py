"""Kneser and Ney 1995: absolute discounting, with lower orders counting left neighbours."""

from bursty.lm.ngram.smoothing import absolute

SMOOTHER = absolute.SMOOTHER._replace(lower_orders="continuation")
