"""The real tables as the benchmarks use them: each data set once, without identifiers and leaking columns."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit, train_test_split

from featurefront import load_uci, read_table
from featurefront.study.splitting import split_rows

import common


class Table(NamedTuple):
    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None = None


PAPER = ("va", "hungarian", "hepatitis", "primary-tumor", "switzerland", "arrhythmia")
_PIMA_ZEROS = {name: [0] for name in ("Glucose", "BloodPressure", "SkinThickness", "Insulin", "BMI")}
_FILES = {  # file, target, columns left out, reading options
    "horse-colic": ("horse-colic.data", "24", ["3", "23", "25", "26", "27"], {}),
    "secom": ("secom-subset-DERIVED.csv.gz", "Status", [], {}),
    "pima": ("pima-diabetes.csv", "Outcome", [], {"missing": _PIMA_ZEROS}),
    "titanic": ("titanic-train.csv", "Survived", ["PassengerId", "Name", "Ticket", "Cabin"], {}),
    "penguins": ("penguins.csv", "species", [], {}),
    "kidney": ("chronic_kidney_disease.arff", "class", [], {"skip_bad_lines": True}),
    "vote": ("vote.arff", "Class", [], {}),
    "hypothyroid": ("hypothyroid.arff", "Class", [], {}),
    "mice": ("Data_Cortex_Nuclear.xls", "class", ["Genotype", "Treatment", "Behavior"], {}),
    "bank": ("bank-additional.csv", "y", ["duration"], {"missing": ["unknown"]}),
    "pcos": ("PCOS_data_without_infertility.xlsx", "PCOS (Y/N)", ["Sl. No", "Patient File No."], {}),
    "sonar": ("sonar.all-data", "61", [], {}),
    "colon": ("colon.mat", "Y", [], {}),
    "prostate": ("Prostate-GE.mat", "Y", [], {}),
    "warppie": ("warpPIE10P.mat", "Y", [], {}),
    "madelon": ("madelon.mat", "Y", [], {}),
}
NAMES = (*PAPER, *_FILES)
_OUTCOMES = {"colon-cancer": "colon.csv"}  # the others start with their name
_LOGGED = ("ames", "automobile", "hitters")  # prices and salaries

# For `fit`. Its defaults were chosen on the first of each pair, and the second was run only afterwards.
_DEVELOPMENT = "hungarian horse-colic secom titanic vote pcos colon hmeq va arrhythmia penguins warppie"
_REST = "hepatitis pima kidney bank sonar prostate madelon credit switzerland primary-tumor hypothyroid mice"
CLASSES = (
    [*_DEVELOPMENT.split(), "adult", "physionet", "indian-liver", "phoneme"],
    [*_REST.split(), "mammographic", "telco", "ist", "german"],
)
NUMBERS = (
    ["ames", "hitters", "ozone", "meats", "bike", "insurance"],
    ["automobile", "student", "nhefs", "diamonds", "car-claims"],
)
SURVIVAL = ("pbc", "lung", "colon-cancer", "whas500", "rotterdam", "gbsg", "support2")

# Every table with gaps, in two halves: the prices and the stand-ins were developed on the first.
_FIRST = (
    "hungarian va arrhythmia horse-colic secom titanic penguins vote pcos hmeq adult physionet indian-liver"
)
_SECOND = (
    "hepatitis switzerland primary-tumor pima kidney hypothyroid mice bank credit mammographic telco ist"
)
WITH_GAPS = (
    [*_FIRST.split(), "ames", "ozone", "pbc", "colon-cancer"],
    [*_SECOND.split(), "automobile", "nhefs", "lung", "support2"],
)


@cache
def load(name):
    if name in PAPER:
        return Table(*load_uci(name, common.data_folder() / "paper"))
    if name == "sonar-gaps":
        return _with_uneven_gaps(load("sonar"))
    if name not in _FILES:
        return _outcome_table(name)
    file, target, left_out, options = _FILES[name]
    X = read_table(common.data_folder() / "more" / file, **options).drop(columns=left_out)
    groups = X.pop("MouseID").str.partition("_")[0] if name == "mice" else None
    return Table(X.drop(columns=target), X[target], groups)


def _entry(name):
    folders = [common.data_folder() / each for each in ("outcomes", "studies")]
    manifest = pd.concat(
        pd.read_csv(each / "MANIFEST.tsv", sep="\t", keep_default_na=False).assign(folder=each)
        for each in folders
    )
    return manifest[manifest["file"].str.startswith(_OUTCOMES.get(name, name))].iloc[0]


def kind(name):
    """classes, regression or survival."""
    return "classes" if name in (*NAMES, "sonar-gaps") else _entry(name)["kind"]


def _outcome_table(name):
    entry = _entry(name)
    X = pd.read_csv(entry["folder"] / entry["file"], keep_default_na=False, na_values=[""])
    X = X.drop(columns=list(filter(None, entry["leave_out"].split(","))))
    if entry["kind"] == "survival":
        time, event, value = entry["target"].split(",")
        return Table(
            X.drop(columns=[time, event]), pd.DataFrame({"time": X[time], "event": X[event] == int(value)})
        )
    X = X.dropna(subset=entry["target"])
    y = X.pop(entry["target"])
    return Table(X, np.log(y) if name in _LOGGED else y)


def split(name, seed, max_rows=None):
    """A stratified 70/30 split into two tables, or one by whole groups."""
    table = load(name)
    if kind(name) != "classes":
        sides = train_test_split(np.arange(len(table.y)), test_size=0.3, random_state=seed)
    elif table.groups is None:
        sides = split_rows(pd.factorize(table.y)[0], seed, max_rows)
    else:
        sides = next(GroupShuffleSplit(1, test_size=0.3, random_state=seed).split(*table))
    return [Table(*(None if part is None else part.iloc[rows] for part in table)) for rows in sides]


def _with_uneven_gaps(table):
    """Synthetic gaps: each column loses its own share of cells, 15% on average."""
    rng = np.random.default_rng(0)
    rates = rng.beta(0.7, 4, table.X.shape[1])
    return table._replace(X=table.X.mask(rng.random(table.X.shape) < rates))
