"""What the benchmarks share. Import it first: it holds every library to one thread."""

import os

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import sys  # noqa: E402
import time  # noqa: E402
import warnings  # noqa: E402
from pathlib import Path  # noqa: E402

import numpy as np  # noqa: E402
from sklearn.model_selection import cross_val_score  # noqa: E402
from sklearn.neighbors import KNeighborsClassifier  # noqa: E402

from featurefront import Notice, read_table  # noqa: E402

warnings.simplefilter("ignore", Notice)


def data_folder():
    if not os.environ.get("FEATUREFRONT_TEST_DATA"):
        sys.exit("Set FEATUREFRONT_TEST_DATA to the folder of real tables: see docs/development.md.")
    return Path(os.environ["FEATUREFRONT_TEST_DATA"])


def arrhythmia():
    table = read_table(data_folder() / "paper/arrhythmia.data")
    return table.iloc[:, :-1], table.iloc[:, -1].to_numpy()


def prepared(X):
    """The peers get the table already scaled and filled, outside the timing."""
    scaled = (X - X.min()) / (X.max() - X.min())
    return scaled.fillna(scaled.mean()).fillna(0).to_numpy()


def random_masks(rng, count, n_features, size, among=None):
    masks = np.zeros((count, n_features), bool)
    for mask in masks:
        mask[rng.choice(n_features if among is None else among, size, replace=False)] = True
    return masks


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def sklearn_error(matrix, y, splits):
    return 1 - cross_val_score(KNeighborsClassifier(5), matrix, y, cv=splits).mean()


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
