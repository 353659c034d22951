from itertools import islice

import pandas as pd

from bursty.evaluation.answers import load_answers
from bursty.evaluation.folds import Folds
from bursty.pipeline.job import job
from bursty.studies.accuracy import sweep_row
from bursty.tables import write_table

with job(snakemake):
    folds = dict(zip(snakemake.params.corpora, map(Folds.load, snakemake.input.folds), strict=True))
    paths, rows = iter(snakemake.input.answers), []
    for point, files in snakemake.params.points:
        answers = [fold for path in islice(paths, files) for fold in load_answers(path)]
        rows.append(sweep_row(point, folds[point["corpus"]], answers))
    write_table(pd.DataFrame(rows, dtype=object), snakemake.output[0])
