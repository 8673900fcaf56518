"""Every export takes for a gap what `apply` does."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from export.engines import FILL, filled, queried, recalculate
from export.examples import Example

from featurefront import ParetoRegressor, load_model, load_result, read_table
from featurefront.cli import main
from featurefront.exporting.card import card_of

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")

CODED = pd.DataFrame({"sbp": [999, 120, 120, 120, 120, 120], "ward": ["a", "a", "Refused ", "9", "n/a", "z"]})
BLANK = CODED.assign(sbp=[None, *CODED["sbp"][1:]], ward=["a", "a", None, None, None, "z"])


def training():
    rng = np.random.default_rng(0)
    sbp, ward = rng.integers(90, 170, 300), rng.choice(["a", "b", "refused"], 300)
    y = sbp / 20 + (ward == "a") + 3 * (ward == "refused") + rng.normal(0, 0.3, 300)
    return pd.DataFrame({"sbp": np.where(np.arange(300) % 7, sbp, 999), "ward": ward, "y": y})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    training().to_csv((folder := tmp_path_factory.mktemp("gaps")) / "old.csv", index=False)
    options = "--target y --missing sbp=999 --missing ward=refused --missing ward=9 --no-estimate --no-report"
    with pytest.raises(SystemExit, match="0"):
        main(["fit", str(folder / "old.csv"), *options.split(), "--out", str(folder / "run")])
    return folder


@pytest.fixture
def coded(folder):
    return Example(card_of(load_result(folder / "run")), CODED)


@pytest.fixture
def blank(coded):
    return coded._replace(rows=BLANK)


def test_apply_python_and_json(run, folder, blank, tmp_path):
    CODED.to_csv(tmp_path / "new.csv", index=False)
    run("apply", folder / "run", tmp_path / "new.csv", "--predict", "--out", tmp_path / "out.csv")
    blank.check(pd.read_csv(tmp_path / "out.csv")[["predicted_y"]])
    run("export", folder / "run", "--out", tmp_path / "model.json")
    for model in (load_model(tmp_path / "model.json"), load_result(folder / "run").model()):
        blank.check(model.predict(CODED)[:, None])
        blank.check(model.predict(CODED.astype(str).replace("999", "Unknown"))[:, None])


def test_sql(database, coded, blank):
    blank.check(queried(database, coded)[1])


def test_sqlite_takes_words_among_numbers(coded, blank):
    for word in ("NA", "", " not recorded", "999.0"):
        with closing(sqlite3.connect(":memory:")) as database:
            records = [[word, "a"], *coded.records()[1:]]
            blank.check(queried(database, coded, {"sbp": "TEXT"}, records)[1])


@pytest.mark.slow
def test_the_workbook(coded, blank, tmp_path):
    book = filled(coded.card, [*coded.records(), [120, 9], ["N/A", "a"], [None, "a"]])
    book["Predict"]["B10"] = "=NA()"
    columns = recalculate({"coded": book}, tmp_path)("coded")
    blank._replace(rows=BLANK.take([*range(6), 3, 0, 0])).check(np.c_[columns["prediction"][:-1]])
    assert columns["Note"][0] == columns["Note"][8] == "1 not recorded"


def test_the_calculator(opened, coded, blank):
    found = opened(coded.card).execute_script(FILL, [["999", "0"], ["n/a", "0"], ["-", "0"]])
    blank._replace(rows=BLANK.take([0, 0])).check([[float(values.strip("[]"))] for values, _ in found[:2]])
    assert found[2][0] is None


@pytest.mark.parametrize("estimator", ["additive", "knn"])
def test_a_frame_carries_its_declarations_to_the_model(folder, estimator):
    X = read_table(folder / "old.csv", missing={"sbp": 999, "ward": ["refused", 9]})
    y = X.pop("y")
    model = ParetoRegressor(estimator, keep=["sbp", "ward"]).fit(X[50:], y[50:])
    np.testing.assert_array_equal(model.predict(CODED), model.predict(BLANK))


def test_a_code_that_was_filled_in_again_is_a_value(folder):
    X = read_table(folder / "old.csv", missing={"sbp": 999}).fillna({"sbp": 999})
    y = X.pop("y")
    assert not ParetoRegressor(keep=["sbp"]).fit(X, y).model_.inputs[0].missing


def test_the_codes_of_an_spss_file_reach_the_export(run, tmp_path):
    ranges = {"sbp": [999, {"lo": 990, "hi": 995}]}
    pytest.importorskip("pyreadstat").write_sav(training(), str(tmp_path / "old.sav"), missing_ranges=ranges)
    run("fit", tmp_path / "old.sav", "--target", "y", "--no-estimate", "--out", tmp_path / "run")
    run("export", tmp_path / "run", "--out", tmp_path / "model.json")
    rows = pd.DataFrame({"sbp": [999, 990, None], "ward": "a"})
    assert len(set(load_model(tmp_path / "model.json").predict(rows))) == 1
