"""What each fold holds, and what a reader should know of it."""

import numpy as np
import pandas as pd

from bursty.evaluation.folds import Folds
from bursty.text.copies import first_equal_rows


def split_sizes(corpus: str, folds: Folds) -> pd.DataFrame:
    originals = first_equal_rows(folds.counts)
    untested = np.setdiff1d(folds.labels, folds.labels[folds.tested.any(axis=0)])
    return pd.DataFrame(
        {
            "corpus": corpus,
            "fold": fold,
            "train": trained.sum(),
            "test": tested.sum(),
            "unused": (~trained & ~tested).sum(),
            "test_in_train": np.isin(originals[tested], originals[trained]).sum(),
            "untested_classes": ", ".join(folds.classes[label] for label in untested),
        }
        for fold, (trained, tested) in enumerate(zip(folds.trained, folds.tested, strict=True))
    )
