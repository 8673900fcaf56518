"""A default `select`, with estimate and report, on synthetic tables of 50 columns and many rows."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import common

PLANTED = ["c3", "c11", "c24", "c37", "c45"]


def write_table(path, n_rows):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, 50))).add_prefix("c")
    label = table[PLANTED] @ [1, -1, 0.8, 0.8, -0.6] + rng.normal(0, 0.5, n_rows) > 0
    table = table.mask(rng.random(table.shape) < rng.uniform(0, 0.1, 50))
    table.round(4).assign(label=label.astype(int)).to_csv(path, index=False)


def measure(folder, n_rows):
    write_table(folder / "tall.csv", n_rows)
    done = common.featurefront(
        "select", folder / "tall.csv", "--target=label", "--json", "--out", folder / str(n_rows)
    )
    picked = set(json.loads(done.out)["picked"]["features"])
    return (
        f"{n_rows:,}",
        done.cost,
        f"{len(picked & set(PLANTED))} of {len(PLANTED)}",
        len(picked - set(PLANTED)),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        rows = [measure(Path(temporary), n_rows) for n_rows in (10_000, 100_000, 1_000_000)]
    common.print_table(["Rows", "Time, peak memory", "Planted features picked", "Others picked"], rows)
