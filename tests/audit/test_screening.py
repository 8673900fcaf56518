import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_iris, load_wine

from featurefront.audit.audit import Subject, audit
from featurefront.audit.screening import set_aside_findings, useless_columns
from featurefront.findings.notices import noticing
from featurefront.findings.registry import in_words
from featurefront.messages import InputError
from featurefront.reading import read_table
from featurefront.tables.limits import check_table
from featurefront.targets.classes import Classes
from featurefront.targets.numbers import Numbers

N = 200


def draw():
    return np.random.default_rng(0)


def doubts(X, y, is_regression):
    """The audit's notices, with every column kept in use."""
    X = X.rename(columns=str)
    target = None if y is None else (Numbers if is_regression else Classes).read(y, len(X))
    with noticing(silent=True):
        return list(map(in_words, audit(Subject(X, target, forced=set(X), has_groups=True)).findings))


def suspects(column, y=None, is_regression=False):
    return doubts(pd.DataFrame({"x": column}), y, is_regression)


DAYS = pd.date_range("2020-01-01", periods=N)
WHOLE = draw().permutation(100_000)[:N] + 150_000


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("x", [np.nan] * N, "empty"),
        ("x", ["a", None] * 100, "constant"),
        ("x", range(1, N + 1), "identifier"),
        *[(name, WHOLE, "identifier") for name in ("PatientID", "idcode", "patnr", "SUBJNO", "Fallnummer")],
        ("Patient File No.", WHOLE, "identifier"),
        ("locker number", draw().permutation(N) + 500, "identifier"),
        ("x", [f"P{row}" for row in range(N)], "identifier"),
        ("x", [f"seen on ward {row}" for row in range(N)], "free text"),
        ("x", DAYS, "date"),
        ("x", DAYS.to_period("D"), "date"),
        *[("x", DAYS.strftime(form), "date") for form in ("%F %T", "%d.%m.%Y", "%m/%d/%y", "%b %d, %Y")],
        *[(name, WHOLE, None) for name in ("platelets", "number of cells", "copy number", "lipid", "valid")],
        ("x", np.sort(WHOLE), None),
        ("ward_id", np.arange(N) % 30, None),
        ("id", WHOLE / 7, None),
        ("x", DAYS - DAYS[0], None),
        ("x", [f"{row / 7:.2f}" for row in range(N - 1)] + ["<0.01"], None),
        ("x", [f"{row} kg" for row in range(N)], None),
        ("x", ["10-19", "20-29"] * 100, None),
    ],
)
def test_reasons(name, values, reason):
    assert useless_columns(pd.DataFrame({name: values})).get(name) == reason


def test_numbers_in_an_array_are_never_identifiers():
    assert useless_columns(pd.DataFrame({"x0": range(N), "x1": 1}), is_named=False) == {"x1": "constant"}


def test_only_columns_that_could_be_used_get_a_remedy():
    empty, date = map(in_words, set_aside_findings({"a": "empty", "seen on": "date"}))
    assert "--allow" not in empty
    assert "--allow 'seen on' (in Python, allow=['seen on'])" in date


@pytest.mark.parametrize("rows", [60, 8000])
def test_leaks(rows):
    y, noise = draw().integers(3, size=rows), draw().random(rows)
    for column in (y, np.array([7, -2, 4])[y], np.array(["u", "v", "w"])[y], y + noise / 2):
        (message,) = suspects(column, y)
        assert "'x' alone gives the target away." in message
    (message,) = suspects(np.where(y == 0, np.nan, noise), y == 0)
    assert "gives the target away" in message
    (message,) = suspects(np.exp(-noise), noise, is_regression=True)
    assert "--exclude x" in message


@pytest.mark.parametrize("rows", [8, 200, 8000])
def test_innocent_columns(rows):
    rng = draw()
    y = np.arange(rows) * 2 // rows
    columns = {
        "good": y * 3 + rng.normal(size=rows),
        "agrees": np.where(np.arange(rows) % 16 == 3, 1 - y, y),
        "unique": [f"P{row:05}" for row in range(rows)],
        "flag": rng.random(rows) < 0.5,
        **{f"count {mean}": rng.poisson(mean, rows) for mean in (0.2, 1, 3, 8, 90)},
        "amount": rng.exponential(50, rows) * rng.integers(2, size=rows),
        "scale": rng.integers(-1, 2, rows),
        "age": rng.integers(18, 100, rows),
        "pain": rng.choice(["None", "Mild"], rows),
    }
    assert doubts(pd.DataFrame(columns), y, False) == []
    assert suspects(columns["good"], columns["good"] + rng.normal(0, 0.3, rows), True) == []


@pytest.mark.parametrize("load", [load_iris, load_wine, load_digits, load_breast_cancer, load_diabetes])
def test_textbook_tables_raise_no_alarm(load):
    X, y = load(return_X_y=True, as_frame=True)
    assert doubts(X, y.to_numpy(), load is load_diabetes) == []


@pytest.mark.slow
def test_wide_tables_get_few_notices():
    X, y = pd.DataFrame(draw().normal(size=(40, 3000))).add_prefix("x"), np.arange(40) % 2
    assert doubts(X, y, False) == []
    X.iloc[:3] = -999
    (message,) = doubts(X, y, False)
    assert "9,000 cells" in message


@pytest.mark.parametrize("code", [0, 999, -999, -9, -1])
def test_disguised_gaps(code):
    (message,) = suspects([*draw().integers(90, 180, N), *[code] * 6])
    assert (f"Special codes ({code}) fill 6 cells" if code else "--missing x=0 ") in message


def test_numbers_as_text():
    cells = [*map(str, range(30)), "1.99."]
    assert suspects(cells) == ["Used as categories, though mostly numbers: 'x'."]
    assert suspects(pd.Categorical(cells)) == suspects(["10 mg", "20 mg", "40 mg"] * 9) == []


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        (
            "more/pima-diabetes.csv",
            ["652 cells of 'Glucose', 'BloodPressure', 'SkinThickness', 'Insulin', 'BMI'."],
        ),
        ("paper/processed.va.data", ["0 may be a disguised gap in 50 cells of '4', '5'."]),
        (
            "more/bank-additional.csv",
            [
                "Special codes (999) fill 3,959 cells of 'pdays'",
                "'unknown' may be a disguised gap in 1,230 cells",
            ],
        ),
    ],
)
def test_real_disguised_gaps(data_folder, name, parts):
    table = read_table(data_folder / name)
    messages = doubts(table.iloc[:, :-1], table.iloc[:, -1].to_numpy(), False)
    assert all(part in message for part, message in zip(parts, messages, strict=True))


@pytest.mark.parametrize(
    ("shape", "message"), [((1_000_001, 2), "rows"), ((2, 100_001), "columns"), ((10**6, 10**5), "memory")]
)
def test_limits_need_only_the_shape(shape, message):
    with pytest.raises(InputError, match=message):
        check_table(np.broadcast_to(0.0, shape))
