"""Marked values are planted in a table, and sought in every file and pickle that the defaults produce."""

import copy
import io
import pickle
import re
import zipfile

import joblib
import numpy as np
import pandas as pd
import pytest

from featurefront import (
    InputError,
    ParetoClassifier,
    ParetoRegressor,
    ParetoSelector,
    ParetoSurvival,
    export,
    load_result,
)

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")

N_ROWS = 200
WORDS = {
    "free text": "MARKNOTE",
    "a stray cell": "MARKSTRAY",
    "a skipped line": "MARKLINE",
    "one person's level": "MARKLEVEL",
    "an excluded name": "MARKNAME",
    "a level of a column that is not chosen": "MARKSHIFT",
    "an excluded or grouping code": "7391582",
}
NUMBERS = {
    "an outlying outcome": 987654.25,
    "an ordinary outcome": 51.73125,
    "an event's time": 13.73125,
    "the end of follow-up": 412.6875,
    "the greatest of a chosen column": 2917.375,
    "the least of a column that is not chosen": -73519.0,
    "the greatest of a column that is not chosen": 86423.0,
}
OUTCOMES = ["ill", "cost", "days", "died"]
COMMANDS = {
    "classes": "fit --target ill --keep ward",
    "numbers": "fit --target cost --keep ward",
    "survival": "fit --target days --event died --keep ward",
    "select": "select --target ill --keep ward --cv 3",
}


def marked_table():
    rng, rows = np.random.default_rng(0), np.arange(N_ROWS)
    table = pd.DataFrame({"dose": rng.uniform(1000, 2800, N_ROWS).round(), "noise": rng.normal(size=N_ROWS)})
    signal = (table["dose"] - 1900) / 300
    table = table.assign(
        ward=rng.choice(["east", "west"], N_ROWS),
        shift=rng.choice(["MARKSHIFT early", "MARKSHIFT late"], N_ROWS),
        lab=rng.normal(size=N_ROWS).round(2).astype(str),
        note=[f"MARKNOTE was seen in room {row}, and went home" for row in rows],
        name=pd.Categorical([f"MARKNAME {row}" for row in rows]),
        insurer=pd.Categorical([f"7391582{row:03}" for row in rows]),
        patient=pd.Categorical([f"7391582{row // 2:03}" for row in rows]),
        ill=np.where(signal + rng.normal(size=N_ROWS) > 0, "yes", "no"),
        cost=(50 + 3 * signal + rng.normal(size=N_ROWS)).round(2),
        days=(1 + rng.exponential(30 * np.exp(-signal / 2))).clip(0, 300).round(2),
        died=(rows % 5 < 4).astype(int),
    )
    planted = [
        ("ward", "MARKLEVEL"),
        ("lab", "MARKSTRAY"),
        *zip(["cost", "cost", "days", "days", "dose", "noise", "noise"], NUMBERS.values(), strict=True),
    ]
    for row, (column, value) in enumerate(planted):
        table.loc[5 * row, column] = value
    return table


def marks_in(content):
    """Numbers are sought as text and as floats, and an archive's members too."""
    found = {
        what
        for what, word in WORDS.items()
        for code in ("utf-8", "utf-32-le")
        if word.encode(code) in content
    }
    for what, number in NUMBERS.items():
        spellings = {f"{number:{form}}".encode() for form in (".12g", "g", ",.12g")}
        is_written = any(
            each in content and re.search(rb"(?<![\w.+/])%b(\.0)?(?![\w+/]|\.\d)" % re.escape(each), content)
            for each in spellings
        )
        if is_written or any(np.array(number, form).tobytes() in content for form in ("<f8", ">f8")):
            found.add(what)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            found = found.union(*(marks_in(archive.read(name)) for name in archive.namelist()))
    return found


def marks_under(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.name: found for path in files if (found := marks_in(path.read_bytes()))}


def write(table, file):
    if file.suffix == ".parquet":
        table.to_parquet(file)
    else:
        file.write_text(table.to_csv(index=False) + "MARKLINE," * 20 + "\n")
    return file


def store(run, kind, file, folder, *options):
    command, *own = COMMANDS[kind].split()
    unused = [f"--exclude={name}" for name in ("name", "insurer", *OUTCOMES) if name not in own]
    reading = ["--skip-bad-lines"] if file.suffix == ".csv" else []
    given = [*own, *unused, *reading, "--group=patient", "--max-features=2", "--jobs=1", *options]
    ran = run(command, file, *given, "--out", folder, report=True)
    assert ran.status == 0, ran.err
    return ran, reading


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "parquet"])
@pytest.mark.parametrize("kind", COMMANDS)
def test_no_file_of_a_command_holds_a_mark(kind, ending, run, tmp_path, short_workbooks):
    file, out = write(marked_table(), tmp_path / f"table.{ending}"), tmp_path / "out"
    ran, reading = store(run, kind, file, out / "run", "--json")
    assert ran.out == (out / "run/result.json").read_text()
    assert ending == "parquet" or "MARKLINE" in ran.err  # the terminal may quote
    assert load_result(out / "run").picked["features"] == ("dose", "ward")

    new = write(
        marked_table().assign(ward=[f"MARKLEVEL {row}" if row % 2 else "east" for row in range(N_ROWS)]),
        tmp_path / f"new.{ending}",
    )
    steps = [["validate", out / "run", new, *reading]]
    if ending == "csv":  # figures are drawn from the stored record alone, which is searched for both
        steps.append(["report", out / "run", "--figures", "svg"])
    if kind != "select":
        steps += [
            ["export", out / "run", "--out", out / f"model.{each}"]
            for each in ("json", "sql", "xlsx", "html")
        ]
    for step in steps:
        assert run(*step).status == 0, step
    assert marks_under(out) == {}
    assert str(tmp_path) not in ran.out

    for step in ["pick", out / "run", "--feature", "dose"], ["assess", out / "run"]:
        assert run(*step).status == 0, step
    assert marks_under(out) == {}


@pytest.mark.slow
def test_the_search_finds_the_marks_of_a_run_with_its_rows(run, tmp_path):
    store(run, "numbers", write(marked_table(), tmp_path / "table.csv"), tmp_path / "run", "--data")
    assert marks_under(tmp_path / "run")["rows.npz"] >= {"one person's level", "an outlying outcome"}
    assert marks_in(pickle.dumps(marked_table())) == {*WORDS, *NUMBERS} - {"a skipped line"}


def fitted(kind, **arguments):
    X = (table := marked_table()).drop(columns=OUTCOMES)
    procedure, y = {
        "classes": (ParetoClassifier(), table["ill"]),
        "numbers": (ParetoRegressor(), table["cost"]),
        "survival": (ParetoSurvival(), pd.DataFrame({"time": table["days"], "event": table["died"]})),
        "select": (ParetoSelector(cv=3, random_state=0), table["ill"]),
    }[kind]
    procedure.set_params(keep=["ward"], exclude=["name", "insurer", "patient", "shift"], max_features=2)
    procedure.set_params(accept=["numbers_as_text"])  # its caution, which quotes a cell, is in every export
    return procedure.fit(X, y, groups=X["patient"], **arguments), X


@pytest.mark.parametrize("kind", COMMANDS)
def test_no_pickle_or_file_from_python_holds_a_mark(kind, tmp_path):
    procedure, X = fitted(kind, checkpoint=tmp_path / "checkpoint")
    procedure.choose(features=["noise"]).choose(features=["dose", "ward"]).save(tmp_path / "run")
    (tmp_path / "result.pickle").write_bytes(pickle.dumps(procedure.complete_result()))
    if kind != "select":
        export(procedure, tmp_path / "model.json")
    assert marks_under(tmp_path) == {}

    joblib.dump(procedure, dumped := io.BytesIO())
    own_columns = {"one person's level"} if kind == "select" else set()  # k-NN predicts from their rows
    for content in pickle.dumps(procedure), pickle.dumps(procedure.model_), dumped.getvalue():
        assert marks_in(content) == own_columns
    thawed = pickle.loads(pickle.dumps(procedure))
    for rows in X, X.to_numpy():
        np.testing.assert_array_equal(thawed.model_.predict(rows), procedure.model_.predict(X))


@pytest.mark.parametrize("kind", ["numbers", "select"])
def test_a_copy_keeps_its_rows_and_a_pickle_says_that_it_needs_them(kind, tmp_path):
    procedure, X = fitted(kind)
    for twin in copy.copy(procedure), copy.deepcopy(procedure):
        assert twin.choose(features=["lab"]).model_.features == ("lab",)
    thawed = pickle.loads(pickle.dumps(procedure))
    for needy in (
        lambda: thawed.choose(features=["lab"]),
        lambda: thawed.choose("best", max_features=1),
        lambda: thawed.save(tmp_path, data=True),
    ):
        with pytest.raises(InputError, match="training rows, which a pickle does not hold"):
            needy()
    thawed.choose("best").save(tmp_path)
    assert load_result(tmp_path).picked == procedure.result_.picked
    if kind == "numbers":
        thawed.export(tmp_path / "model.sql")
        np.testing.assert_array_equal(load_result(tmp_path).model().predict(X), procedure.predict(X))


def test_a_baseline_has_round_times_and_is_exact_at_any_horizon():
    X, times = marked_table()[["dose"]], marked_table()["days"] + 0.003
    y = pd.DataFrame({"time": times, "event": True})
    horizon = float(times[50])
    models = [ParetoSurvival(horizon=each).fit(X, y) for each in (horizon, 20)]
    assert not set(models[1].model_.formula["baseline"]["times"]) & set(times)
    for model, time in (models[0], horizon), (models[0], 20), (models[1], 20):
        ratios = np.exp(model.predict(X))
        # Breslow's estimate, but for the few ties.
        hazard = sum(1 / ratios[times >= each].sum() for each in times[times <= time])
        np.testing.assert_allclose(model.predict_risk(X, time), 1 - np.exp(-hazard * ratios), atol=1e-3)
