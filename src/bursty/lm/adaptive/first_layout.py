"""Files from before a design was a list of sources."""

import re

import numpy as np

from bursty.lm.adaptive.base_masses import BranchMasses
from bursty.lm.adaptive.counted import prefixed, under
from bursty.lm.adaptive.designs import first_layout
from bursty.lm.adaptive.followers import TrainingFollowers
from bursty.lm.adaptive.source import NGRAM
from bursty.lm.adaptive.tree import WordTree
from bursty.lm.ngram.backoff import Backoff
from bursty.runtime.storage import Stored

_RENAMED = {
    "lexicon/classes": "kinds/classes",
    "lexicon/is_common": "kinds/is_common",
    "unigram": "frequencies/unigram",
    "burstiness": "frequencies/burstiness",
    "lexicon/topic_shares": "sources/topics/shares",
    "lexicon/topic_lifts": "sources/topics/lifts",
}


def upgraded(stored: Stored) -> Stored:
    """The same model in today's layout."""
    kind, settings, old = stored
    design = first_layout(settings["order"], settings["design"]["trees"])
    followers = [one.name for one in design.sources if isinstance(one, TrainingFollowers)]
    backoff = Backoff.from_arrays(under("ngram", old))
    arrays = {name: old[name] for name in old if not re.match(r"(ngram|\d+)/", name)}
    for number in map(str, range(design.trees)):
        own = under(number, old)
        new = {name: own[name] for name in own if name.startswith(("tree/", "mixer/"))}
        new |= {today: own[then] for then, today in _RENAMED.items()}
        new["kinds/is_letter"] = np.zeros_like(new["kinds/is_common"])
        tree = WordTree(**under("tree", own))
        new["sources/topics/counts"] = tree.by_word(own["unigram"][:2].T)
        masses = BranchMasses.of(backoff, tree)
        new |= prefixed(f"sources/{NGRAM}", masses._asdict())
        contexts = [name.removesuffix("/keys") for name in own if name.endswith("/keys")]
        for name, context in zip(followers, contexts, strict=True):
            new |= prefixed(f"sources/{name}", under(context, own))
        arrays |= prefixed(number, new)
    return Stored(kind, settings | {"design": design.to_settings()}, arrays)
