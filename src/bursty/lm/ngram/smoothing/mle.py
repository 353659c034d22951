"""Maximum likelihood: p = c / C. A context that was never seen defers to a shorter one."""

from bursty.lm.ngram.smoothing.rule import Choice, Rule, Smoother

SMOOTHER = Smoother(default=lambda _order: Choice(Rule(last_resort=0.0), {}))
