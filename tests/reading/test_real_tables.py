import csv

import pandas as pd
import pytest

from featurefront.messages import InputError
from featurefront.tables.reading import load_table, read_table

DELIMITED = [
    "paper/processed.va.data",
    "paper/processed.hungarian.data",
    "paper/processed.switzerland.data",
    "paper/hepatitis.data",
    "paper/primary-tumor.data",
    "paper/arrhythmia.data",
    "more/horse-colic.data",
    "more/secom-subset-DERIVED.csv.gz",
    "more/pima-diabetes.csv",
    "more/titanic-train.csv",
    "more/penguins.csv",
    "more/bank-additional.csv",
    "more/sonar.all-data",
]


@pytest.mark.parametrize("name", DELIMITED)
def test_counts_match_the_manifest(data_folder, name):
    with (data_folder / "MANIFEST.tsv").open(encoding="utf-8") as file:
        entry = next(row for row in csv.DictReader(file, delimiter="\t") if row["path"] == name)
    table = read_table(data_folder / name, missing=["unknown"] if "bank" in name else None)
    label = entry["class_column"]
    target = label.split()[1] if label.startswith("column ") else label
    features = table.drop(columns=target)
    assert features.shape == (int(entry["rows"]), int(entry["feature_columns"]))
    assert features.isna().sum().sum() == int(entry["missing_cells"])
    assert table[target].nunique() == int(entry["classes"])


def test_titanic_equals_pandas(data_folder):
    path = data_folder / "more/titanic-train.csv"
    expected = pd.read_csv(path)
    expected["Name"] = expected["Name"].str.strip()
    pd.testing.assert_frame_equal(read_table(path), expected, check_exact=True)


def test_zeros_can_be_gaps_in_some_columns(data_folder):
    columns = ["Glucose", "BloodPressure", "SkinThickness", "Insulin", "BMI"]
    table = read_table(data_folder / "more/pima-diabetes.csv", missing={name: [0] for name in columns})
    assert table.isna().sum().sum() == 652


def test_table_says_how_it_was_read(data_folder):
    table = load_table(data_folder / "more/horse-colic.data")
    assert table.how == {"delimiter": " ", "decimal": ".", "encoding": "utf-8", "header": False}
    assert table.gap_spellings["4"] == {"?": 60}


@pytest.mark.parametrize(
    "name",
    [
        "titanic.parquet",
        "colon.mat",
        "Data_Cortex_Nuclear.xls",
        "PCOS_data_without_infertility.xlsx",
        "vote.arff",
        "heart-h.arff",
        "hypothyroid.arff",
        "chronic_kidney_disease.arff",
    ],
)
def test_other_formats_are_refused(data_folder, name):
    with pytest.raises(InputError, match="not delimited text"):
        read_table(data_folder / "more" / name)
