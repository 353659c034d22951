"""Opening a model file of any kind."""

import os
from typing import TYPE_CHECKING

from bursty.runtime import storage
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike

if TYPE_CHECKING:
    from bursty.documents.classifiers.base import Classifier
    from bursty.lm.base import LanguageModel


def load(path: PathLike, encoding: str = "utf-8") -> "LanguageModel | Classifier":
    """Any saved model, or an ARPA file in `encoding`. Only its own kind's code is imported."""
    from bursty.lm.base import holds_arpa

    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        # Its first bytes are read to tell its format, and a pipe cannot give them twice.
        raise BurstyError(f"{path}: a model must be a file, not a pipe or a folder; give its name")
    if not holds_arpa(path) and not storage.is_native(path):
        raise BurstyError(
            f"{path}: is not a model, or is damaged at byte 0; the model comes before the text"
        )
    kind = "ngram" if holds_arpa(path) else storage.kind_of(path)
    if kind == "ngram":
        from bursty.lm.ngram.model import NgramModel

        return NgramModel.load(path, encoding)
    if kind == "adaptive":
        from bursty.lm.adaptive.model import AdaptiveModel

        return AdaptiveModel.load(path)
    if kind == "classifier":
        from bursty.documents.classifiers.text_classifier import TextClassifier

        return TextClassifier.load(path)
    if kind == "estimator":
        from bursty.documents.saving import load_classifier

        return load_classifier(path)
    raise BurstyError(f"{path}: is not a model, but a file of kind {kind!r} from the workflow")
