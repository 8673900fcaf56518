import csv
from collections import Counter

import pandas as pd
import pytest

from featurefront.messages import InputError
from featurefront.reading import load_table, read_table

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.messages.Notice")

KIDNEY = "more/chronic_kidney_disease.arff"
PCOS = "more/PCOS_data_without_infertility.xlsx"


def test_counts_match_the_manifest(data_folder, tmp_path):
    with (data_folder / "MANIFEST.tsv").open(encoding="utf-8") as file:
        entries = [row for row in csv.DictReader(file, delimiter="\t") if row["rows"]]
    expected, found = {}, {}
    for entry in entries:
        name, label = entry["path"], entry["class_column"]
        path = data_folder / name
        if name == KIDNEY:  # the manifest counts it with its doubled comma mended
            path = tmp_path / "mended.arff"
            path.write_bytes((data_folder / name).read_bytes().replace(b"no,,no", b"no,no"))
        table = read_table(path, missing=["unknown"] if "bank" in name else None)
        y = table.pop(label.split()[1] if label.startswith("column ") else label)
        strays = 3 if name == PCOS else 0  # "1.99.", "a" and ".", which the manifest does not count
        found[name] = (*table.shape, int(table.isna().to_numpy().sum()) - strays, y.nunique())
        expected[name] = tuple(
            int(entry[key]) for key in ("rows", "feature_columns", "missing_cells", "classes")
        )
    assert len(found) >= 24
    assert found == expected


def test_the_ambiguous_kidney_line_is_named(data_folder):
    with pytest.raises(InputError, match=r"Line 399 has 26 fields.*--skip-bad-lines"):
        read_table(data_folder / KIDNEY)
    table = read_table(data_folder / KIDNEY, skip_bad_lines=True)
    assert (len(table), table.isna().sum().sum()) == (399, 1012)
    assert table["dm"].cat.categories.tolist() == ["no", "yes"]


def test_excel_errors_are_counted(data_folder):
    table = load_table(data_folder / PCOS)
    total = sum(map(Counter, table.gap_spellings.values()), Counter())
    assert total == {"#NAME?": 1363, "": 541, "1.99.": 1, "a": 1, ".": 1}
    assert table.how["sheet"] == "Full_new"


def test_titanic_is_one_table_in_both_formats(data_folder):
    tables = [read_table(data_folder / "more" / name) for name in ("titanic.parquet", "titanic-train.csv")]
    pd.testing.assert_frame_equal(*tables)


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
    assert table.how == {
        "format": "delimited",
        "delimiter": " ",
        "decimal": ".",
        "encoding": "utf-8",
        "header": False,
    }
    assert table.gap_spellings["4"] == {"?": 60}
