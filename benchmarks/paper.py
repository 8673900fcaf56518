"""The experiment of Xue et al., with two comparisons more. Its time is printed too."""

import shutil
import tempfile
import time
from pathlib import Path

import pandas as pd

from featurefront import Contender, load_study, run_study
from featurefront.study.contenders import PAPER_ALGORITHMS

import common
import tables

INDICATORS = {
    "train_igd": "II, training IGD",
    "test_igd": "III, test IGD",
    "train_hv": "IV, training HV",
    "test_hv": "V, test HV",
}
SEEDS_UNSCALED = 10


def study(algorithms, seeds, **options):
    data = common.data_folder() / "paper"
    return run_study(tables.PAPER, algorithms, seeds=seeds, max_evaluations=100_000, data=data, **options)


def print_stored(folder, name, title):
    lines = Path(folder, "tables", f"{name}.md").read_text().splitlines()
    first = next(place for place, line in enumerate(lines) if line.startswith("|"))
    last = next((place for place in range(first, len(lines)) if not lines[place].startswith("|")), None)
    print(f"\n{title}\n", *lines[first:last], sep="\n")


def main(folder):
    start = time.perf_counter()
    common.featurefront("study", "--paper", "--data", common.data_folder() / "paper", "--out", folder)
    minutes, preset = (time.perf_counter() - start) / 60, load_study(folder)
    print(f"The {len(preset.runs)} runs, the enumerations and the outputs took {minutes:.1f} minutes.")
    for name in ("fronts_train.png", "fronts_test.png"):
        shutil.copy(Path(folder, "figures", name), Path(__file__).parents[1] / "docs/images" / name)
    print_stored(folder, "data", "Table I:")
    for name, title in INDICATORS.items():
        print_stored(folder, name, f"Table {title}:")
    ranks = preset.mean_ranks.loc[[*INDICATORS, "picked_test_error"]]
    common.print_frame("Mean ranks; 1 is the best:", ranks, digits=2)
    for name, title in (
        ("exact_share", "The share of the exact front found:"),
        ("picked_test_error", "Test error of the subset with the lowest training error:"),
    ):
        common.print_frame(title, preset.runs.pivot_table(name, "table", "algorithm", sort=False))

    unscaled = study(PAPER_ALGORITHMS, SEEDS_UNSCALED, scale_n_features=False, exact=False)
    scaled = study(PAPER_ALGORITHMS, SEEDS_UNSCALED, folder=folder)
    views = {"scaled": scaled, "unscaled": unscaled}
    ranks = {
        f"{name}, {view}": each.mean_ranks.loc[name]
        for name in ("train_hv", "test_hv")
        for view, each in views.items()
    }
    title = f"Mean ranks over {SEEDS_UNSCALED} seeds, with the size scaled and as a plain count:"
    common.print_frame(title, pd.DataFrame(ranks).T, digits=2)

    study(
        {"nsga3": "nsga3", "two": Contender("nsga3", objectives=["error", "n_features"])}, 30, folder=folder
    )
    print_stored(
        folder, "subsets", "NSGA-III on three objectives (nsga3), and on error and size alone (two):"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
