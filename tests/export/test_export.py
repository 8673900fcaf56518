"""The command, the Python names, and the JSON that loads back."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from export.engines import ported
from export.examples import KINDS, seeded

from featurefront import (
    InputError,
    Notice,
    ParetoRegressor,
    assess,
    export,
    load_model,
    load_result,
    read_table,
)
from featurefront.exporting import document
from featurefront.findings.notices import noticing
from featurefront.results.sealing import seal_of

ENDINGS = ["json", "sql", "xlsx", "html"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.normal(50, 9, 200), "ward": rng.choice(["a", "b"], 200)})
    X["day"] = pd.to_datetime(rng.integers(1e9, 1.5e9, 200), unit="s")
    return X, X["dose"] + 5 * (X["ward"] == "a") + X["day"].dt.year + rng.normal(size=200)


@pytest.fixture(scope="module")
def model(table):
    with noticing(silent=True):
        return ParetoRegressor(keep=["dose", "ward", "day"]).fit(*table)


def text_of(path):
    if path.suffix != ".xlsx":
        return path.read_text(encoding="utf-8")
    with zipfile.ZipFile(path) as parts:
        return "".join(parts.read(name).decode() for name in parts.namelist())


@pytest.mark.slow
def test_json_loads_back_and_predicts_the_same(example, tmp_path):
    (path := tmp_path / "model.json").write_text(document.render(example.card))
    with noticing(silent=True):
        example.check(load_model(path).additive.outputs(example.rows).T)
        assert list(load_model(path, accept="not_collected").predict(example.rows)) == list(
            example.model.predict(example.rows)
        )


def test_a_port_of_the_computation_predicts_the_same(example):
    example.check(list(ported(example)))


def test_the_rules_spell_out_the_link():
    def rule(name):
        return json.loads(document.render(seeded(name).card))["rules"]["prediction"]

    assert rule("numbers-0") == "prediction = score"
    assert rule("two-0") == "prediction = 1 / (1 + exp(-score))"
    assert rule("survival-0") == "prediction = 1 - exp(-0.4 * exp(score))"


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_of_version_1_predicts_the_same(kind, tmp_path):
    example = seeded(f"{kind}-0")
    (path := tmp_path / "model.json").write_text(json.dumps(version_1(example.card)))
    assert load_model(path).additive == example.card.model


def version_1(card):
    stored = json.loads(document.render(card)) | {"format_version": 1}
    del stored["computation"], stored["checksum"], stored["formula"]["link"], stored["formula"]["inputs"]
    for term in stored["formula"]["terms"]:
        del term["kind"], term["features"]
    return stored


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("two", {"positive": "=no"}),
        ("two", {"classes": ["O'yes", "=no"]}),
        ("two", {"classes": ["O'yes", 1]}),
        ("two", {"cutoff": 7}),
        ("two", {"intercept": [0.5]}),
        ("more", {"classes": list("abcde")}),
        ("more", {"classes": None}),
        ("survival", {"horizon": 4.0}),
    ],
)
def test_an_edited_meaning_is_refused_in_both_versions(tmp_path, version, kind, change):
    card = seeded(f"{kind}-0").card
    stored = version_1(card) if version == 1 else json.loads(document.render(card))
    stored["formula"] |= change
    (path := tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


def test_a_file_that_another_program_wrote_out_again_opens(tmp_path):
    def as_javascript(text):
        return int(float(text)) if float(text).is_integer() and abs(float(text)) < 1e15 else float(text)

    card = seeded("survival-0").card
    stored = json.loads(document.render(card), parse_float=as_javascript)
    (path := tmp_path / "model.json").write_text(json.dumps(stored, sort_keys=True))
    assert load_model(path).additive == card.model


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda own: own["formula"]["intercept"].__setitem__(0, 0.123), "answers of its test cases"),
        (lambda own: own["formula"]["terms"][0]["knots"].reverse(), "do not agree"),
        (lambda own: own["formula"].update(task="counts"), "damaged"),
        (lambda own: own["formula"].update(task="numbers"), "damaged"),
        (lambda own: own["formula"].update(link="identity"), "do not agree"),
        (lambda own: own["formula"]["terms"][0].update(kind="spline"), "do not agree"),
        (lambda own: own["formula"]["inputs"][3]["levels"].reverse(), "do not agree"),
        (lambda own: own["formula"]["inputs"].pop(), "do not agree"),
        (lambda own: own["tests"][0]["prediction"].clear(), "damaged"),
        (lambda own: own["formula"].update(cutoff=0.2), "changed since it was exported"),
        (lambda own: own["formula"]["inputs"][0].update(missing=["7"]), "changed since it was exported"),
        (lambda own: own["formula"]["classes"].__setitem__(0, "=none"), "changed since it was exported"),
        (lambda own: own["columns"].reverse(), "changed since it was exported"),
        (lambda own: own.pop("checksum"), "checksum"),
        (lambda own: own["tests"].clear(), "tests is malformed"),
        (lambda own: own.update(format_version=3), "Upgrade featurefront"),
        (lambda own: own.pop("format"), "not an exported model"),
    ],
)
def test_a_changed_file_is_refused(tmp_path, change, message):
    change(stored := json.loads(document.render(seeded("two-0").card)))
    (path := tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match=message):
        load_model(path)


def test_a_loaded_model_stops_at_another_unit(model, table, tmp_path):
    model.export(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.predict(table[0]), model.predict(table[0]))
    rows = table[0].assign(dose=table[0]["dose"] * 1000)
    with pytest.raises(InputError, match="'dose' seems to be in another unit"):
        loaded.predict(rows)
    with pytest.warns(Notice, match="Accepted"):
        load_model(tmp_path / "model.json", accept="other_unit").predict(rows)


@pytest.mark.slow
def test_each_format_states_the_performance_and_holds_no_training_value(model, table, tmp_path):
    with noticing(silent=True):
        estimate = assess(model, *table, cv=2)
    for path in (tmp_path / f"model.{ending}" for ending in ENDINGS):
        model.export(path, estimate=estimate)
        text, value = text_of(path), estimate.metrics["r2"]["value"]
        assert (repr(value) if path.suffix == ".json" else f"{value:.3f}") in text
        assert not [dose for dose in table[0]["dose"] if str(dose)[:10] in text]


@pytest.mark.slow
@pytest.mark.parametrize("command", [["fit", "--no-data"], ["select", "--estimator", "additive"]])
def test_the_command_writes_each_format(run, clinic_file, tmp_path, command):
    options = ["--target", "readmitted", "--no-estimate", "--jobs", 1, "--out", tmp_path / "run"]
    assert run(*command, clinic_file, *options).status == 0
    for ending in ENDINGS:
        assert run("export", tmp_path / "run", "--out", tmp_path / f"model.{ending}").status == 0
    assert "has not been measured" in text_of(tmp_path / "model.html")
    rows, models = (
        read_table(clinic_file),
        [load_model(tmp_path / "model.json"), load_result(tmp_path / "run").model()],
    )
    np.testing.assert_array_equal(*(each.predict_proba(rows) for each in models))
    training = (tmp_path / "model.xlsx").rename(tmp_path / "clinic.xlsx")
    stored = json.loads((tmp_path / "run/result.json").read_text())
    stored["reading"]["file"] = training.name
    (tmp_path / "run/result.json").write_text(json.dumps(stored | {"seal": seal_of(stored)}))
    assert "training file" in run("export", tmp_path / "run", "--out", training, "--overwrite").err


@pytest.mark.slow
def test_nothing_is_replaced_unasked_and_a_runs_files_never(run, model, tmp_path):
    model.save(folder := tmp_path / "run")
    (path := tmp_path / "model.sql").write_text("mine")
    (tmp_path / "link.json").symlink_to(folder / "result.json")
    before = {file: file.read_bytes() for file in [path, *folder.iterdir()]}
    assert "--overwrite" in run("export", folder, "--out", path).err
    assert "must end in" in run("export", folder, "--out", tmp_path / "model.csv").err
    for own in (folder / "result.json", folder / "report.html", tmp_path / "link.json"):
        assert run("export", folder, "--out", own, "--overwrite").status == 2
    with pytest.raises(InputError, match="own files"):
        model.export(folder / "result.json", overwrite=True)
    assert before == {file: file.read_bytes() for file in before}
    assert run("export", folder, "--out", path, "--overwrite").status == 0
    assert "SELECT" in path.read_text()


@pytest.mark.slow
def test_a_model_with_no_formula_is_refused(table, tmp_path):
    with noticing(silent=True):
        neighbours = ParetoRegressor("knn", cv=2).fit(table[0][["dose"]], table[1])
    with pytest.raises(InputError, match="has no formula"):
        export(neighbours, tmp_path / "model.json")
    with pytest.raises(InputError, match="not fitted"):
        export(ParetoRegressor(), tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_a_caution_comes_without_advice_on_options(model, tmp_path):
    export(replace(model.result_, unflagged="yes"), path := tmp_path / "model.json")
    assert json.loads(path.read_text())["cautions"] == []  # since it gives risks, and no class
    export(replace(model.result_, unflagged="yes", settings={"cutoff": 0.5}), path, overwrite=True)
    assert json.loads(path.read_text())["cautions"] == [
        "The model flags nobody: it predicts the class 'yes' for none of its training rows."
    ]


def test_many_rows_are_predicted_as_few_are():
    card, rows = seeded("more-1")
    many = pd.concat([rows] * 600)
    np.testing.assert_allclose(card.model.outputs(many), np.tile(card.model.outputs(rows), 600), rtol=1e-14)
