"""Writes the fixtures of the importable featurefront into a folder named after its commit: `make freeze`."""

import io
import json
import math
import os
import shutil
import subprocess
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from released.interface import describe_interface
from released.using import answer, applied, command, picked, predicted, read, validated

import featurefront as ff

import documented

N_ROWS, N_NEW_ROWS = 90, 20
MEASURES = ["age", "bmi", "glucose", "sodium"]
NOISE = ["albumin", "pulse", "urea", "lactate", "calcium"]  # so that a search takes several steps
OUTCOMES = ["outcome", "grade", "days", "months", "status", "ending", "visits", "dose"]
OTHERS = [*OUTCOMES, "patient", "weight", "site", "seen", "smoker", "joined", "years", "drinks"]


def on_data(target, *used):
    """The arguments that leave of data.csv the measures, the ward and the columns named here."""
    excluded = [f"--exclude {name}" for name in OTHERS if name not in (target, *used)]
    return " ".join([f"data.csv --target {target} --jobs 1", *excluded])


SELECT = f"select {on_data('outcome')} --cv 3"
SELECT_NUMBERS = f"select {on_data('days')} --cv 3 --estimator linear_regression"
FIT = f"fit {on_data('outcome')}"
FIT_SURVIVAL = f"fit {on_data('months', 'status')} --event status=died --horizon 12"
BRIEF = "--evaluations 120 --population-size 20"
SMALL = "--target outcome --jobs 1"
SELECT_WIDE = f"select wide.csv {SMALL} --cv 3"

# The command that makes each finished run, and any that follow it.
RUNS = {
    "select-knn": [f"{SELECT} --max-features 4"],
    "select-logistic": [f"{SELECT} --estimator logistic_regression --evaluations 30 --no-estimate"],
    "select-numbers": [f"{SELECT_NUMBERS} --evaluations 30"],
    "select-additive": [f"{SELECT} --estimator additive --no-estimate"],
    "select-ga": [
        f"{SELECT} {BRIEF} --algorithm ga --n-neighbors 3 --scaler standard --imputer median --no-estimate"
    ],
    "select-groups": [f"select {on_data('outcome', 'patient')} --cv 3 {BRIEF} --group patient"],
    "select-data": [f"{SELECT} {BRIEF} --data --no-estimate"],
    "fit-cutoff": [f"{FIT} --positive ill --cutoff 0.3"],
    "fit-three-classes": [f"fit {on_data('grade')}"],
    "fit-numbers": [f"fit {on_data('days')}"],
    "fit-survival": [FIT_SURVIVAL],
    "fit-weights-groups": [f"fit {on_data('outcome', 'weight', 'patient')} --weight weight --group patient"],
    "fit-logistic": [f"{FIT} --estimator logistic_regression --cv 3 --evaluations 20"],
    "fit-date-box": [f"fit {on_data('days', 'seen', 'smoker')} --keep seen --keep smoker --no-estimate"],
    "fit-data": [f"{FIT} --max-features 2 --data"],
    "fit-linear": [f"fit {on_data('days')} --estimator linear --max-features 2 --no-estimate"],
    "fit-points": [f"{FIT} --points 10 --labels labels.csv --no-estimate"],
    "fit-pairs": [f"fit {on_data('dose')} --no-estimate"],
    "fit-rates": [
        f"fit {on_data('visits', 'years')} --task numbers --exposure years --rising age --no-estimate"
    ],
    "fit-codes": [f"fit {on_data('days', 'drinks')} --keep drinks --code drinks=-7 --no-estimate"],
    "fit-causes-entry": [
        f"fit {on_data('months', 'ending', 'joined')} --event ending=died --censored alive --entry joined "
        "--horizon 12 --data --no-estimate"
    ],
    "fit-picked": [f"{FIT} --max-features 3", "pick RUN --max-features 1"],
    "fit-notices": [f"fit untidy.csv {SMALL} --no-estimate"],
}
# The command, and the stage at which it is cut.
CHECKPOINTS = {
    "select-search": (f"{SELECT_WIDE} {BRIEF} --algorithm nsga3", "search"),
    "select-memetic": (f"{SELECT_WIDE} --evaluations 400 --algorithm memetic --no-estimate", "search"),
    "select-estimator": (
        f"{SELECT_NUMBERS} --algorithm nsga2 --evaluations 24 --population-size 6 --no-estimate",
        "search",
    ),
    "select-estimate": (f"{SELECT_WIDE} {BRIEF} --algorithm nsga2", "estimate"),
    "select-repeats": (f"select repeats.csv {SMALL} --cv 3 {BRIEF} --algorithm nsga2", "search"),
    "select-identifier": (f"select identified.csv {SMALL} --cv 3 {BRIEF} --algorithm nsga2", "estimate"),
    "fit-search": (f"fit wide.csv {SMALL} --algorithm beam", "search"),
    "fit-survival": (f"{FIT_SURVIVAL} --algorithm beam --no-estimate", "search"),
    "fit-estimate": (f"{FIT} --max-features 3", "estimate"),
    "fit-repeats": (f"fit repeats.csv {SMALL} --max-features 3", "estimate"),
    "fit-identifier": (f"fit identified.csv {SMALL} --algorithm beam", "search"),
}
# The run whose `assess` is cut.
ASSESSMENTS = {"select": f"{SELECT} {BRIEF} --no-estimate", "fit": f"{FIT} --max-features 3 --no-estimate"}
EXPORTED = [
    *("fit-cutoff", "fit-three-classes", "fit-numbers", "fit-survival", "fit-date-box", "fit-points"),
    *("fit-pairs", "fit-rates", "fit-codes", "fit-causes-entry", "fit-updated"),
]
WITH_CURVES = ["fit-cutoff", "fit-three-classes", "fit-numbers", "fit-survival"]
PICKS = ["auto", "best", "knee", "one_se", "stable", "--max-features 2"]
STUDY = (
    f"study wide.csv {SMALL} --cv 3 --evaluations 200 "
    "--algorithm nsga3 --algorithm small=spea2,population-size=20 --out study"
)
INSPECT = "inspect data.csv --target outcome --json"


def draw_table(n_rows):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, len(MEASURES + NOISE))).round(2), columns=MEASURES + NOISE)
    table["ward"] = rng.choice(["east", "north", "west"], n_rows)
    signal = table["age"] + table["bmi"] - table["glucose"] + 1.5 * (table["ward"] == "east")
    table = table.mask(rng.random(table.shape) < np.resize([0.05, 0.15, 0], table.shape[1]))
    day, smokes = rng.integers(700, size=n_rows), rng.random(n_rows) < 0.3
    death, leaving = rng.exponential(15 * np.exp(-0.7 * signal)), rng.uniform(5, 40, n_rows)
    noise = rng.normal(0, 0.7, (3, n_rows))
    years, other_cause = rng.uniform(0.5, 4, n_rows).round(1), rng.random(n_rows) < 0.3
    return table.assign(
        seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(day, unit="D"),
        smoker=np.where(smokes, "yes", None),
        patient=[f"p{row // 3}" for row in range(n_rows)],
        weight=rng.uniform(0.5, 3, n_rows).round(1),
        site=rng.choice(["city", "coast"], n_rows),
        outcome=np.where(signal + noise[0] > 0.5, "ill", "well"),
        grade=pd.cut(signal + noise[1], [-np.inf, -0.3, 1.3, np.inf], labels=["low", "middle", "high"]),
        days=(10 + signal + day / 400 + smokes + noise[2]).round(2),
        months=np.minimum(death, leaving).round(1) + 1,
        status=np.where(death < leaving, "died", "alive"),
        ending=np.where(death < leaving, np.where(other_cause, "transplanted", "died"), "alive"),
        joined=rng.uniform(0, 0.9, n_rows),
        years=years,
        visits=rng.poisson(years * np.exp(1 + 0.4 * signal)),
        drinks=np.where(rng.random(n_rows) < 0.2, -7, rng.integers(30, size=n_rows)),
        dose=20 + signal + 4 * (table["age"] * table["glucose"]).fillna(0) + noise[0],
    ).round(2)


def write_tables():
    table = draw_table(N_ROWS + N_NEW_ROWS)
    table[:N_ROWS].drop(columns=NOISE).to_csv("data.csv", index=False)
    table[N_ROWS:].drop(columns=NOISE).to_csv("new.csv", index=False)
    table[:N_ROWS].assign(days=table["days"] + 2).drop(columns=NOISE).round(2).to_csv("site.csv", index=False)
    Path("labels.csv").write_text("column,label\nglucose,Fasting glucose (mmol/L)\n")
    wide = table[:N_ROWS][[*MEASURES, *NOISE, "ward", "outcome"]]
    wide.to_csv("wide.csv", index=False)
    pd.concat([wide[:60], wide[:30]]).to_csv("repeats.csv", index=False)
    wide.assign(record_id=wide.index + 1001, patient=table["patient"]).to_csv("identified.csv", index=False)
    untidy = wide.assign(country="here", outcome=wide["outcome"].mask(wide.index % 30 == 0))
    untidy.drop(columns=NOISE).to_csv("untidy.csv", index=False)


def freeze_run(name, lines):
    first, *later = lines
    command(f"{first} --out finished/{name}")
    for line in later:
        command(line.replace("RUN", f"finished/{name}"))
    return uses_of(f"finished/{name}")


def uses_of(run):
    stored = read(f"{run}/result.json")
    uses = {"picks": {}, "columns": applied(run)}
    for rule in PICKS:
        with suppress(ff.InputError):  # not every run has what every rule needs
            uses["picks"][rule] = picked(run, rule)
    flags = ["--predict"]
    if stored["task"] != "numbers":
        flags.append("--probabilities")
    if stored["formula"]:
        flags.append("--contributions")
    uses |= {
        "model": predicted(ff.load_result(run).model(), stored["task"]),
        "flags": " ".join(flags),
        "applied": applied(run, " ".join(flags)),
        "validated": validated(run),
    }
    if Path(run).name not in WITH_CURVES:  # curves are long, so one run of each kind keeps them
        del uses["validated"]["curves"]
    return uses


def freeze_update():
    command(
        "update finished/fit-numbers site.csv --accept validates_training_rows --out finished/fit-updated"
    )
    return uses_of("finished/fit-updated")


def freeze_python_run():
    table = ff.read_table("data.csv")
    X, y = table[[*MEASURES, "ward"]], table["outcome"]
    model = ff.ParetoClassifier(keep=["age"], gaps="fill", costs={"age": 5, "*": 1}).fit(X, y)
    model.save("finished/fit-python", estimate=ff.assess(model, X, y, cv=3))
    return uses_of("finished/fit-python")


def freeze_export(name):
    Path("exported").mkdir(exist_ok=True)
    command(f"export finished/{name} --out exported/{name}.json")
    task = read(f"finished/{name}/result.json")["task"]
    return {"task": task, "model": predicted(ff.load_model(f"exported/{name}.json"), task)}


def versions_of(file, line):
    """Each version replaces the last atomically, so a copy of one is what a kill would leave."""
    written, replace = [], os.replace

    def copy_and_replace(draft, path):
        if Path(path).name == file:
            written.append(Path(draft).read_bytes())
        replace(draft, path)

    # On this clock a checkpoint is always due.
    with patch("os.replace", copy_and_replace), patch("time.monotonic", lambda: math.inf):
        command(line)
    return written


def stage_of(content):
    with np.load(io.BytesIO(content)) as arrays:
        if json.loads(arrays["folds"].item()):
            return "estimate"
        if "search.loop" not in arrays:
            return "first step"
        _, stopped_by, *_ = json.loads(arrays["search.loop"].item())
        return "searched" if stopped_by else "search"


def midway(versions, stage):
    of_stage = [content for content in versions if stage_of(content) == stage]
    return of_stage[len(of_stage) // 2]


def freeze_checkpoint(name, line, stage):
    versions = versions_of("checkpoint.npz", f"{line} --out scratch/{name}")
    Path("unfinished", name).mkdir(parents=True)
    Path("unfinished", name, "checkpoint.npz").write_bytes(midway(versions, stage))
    return {"command": line}


def freeze_assessment(name, line):
    command(f"{line} --out assessing/{name}")
    copy = shutil.copytree(f"assessing/{name}", f"scratch/assessed-{name}")
    versions = versions_of("assessment.npz", f"assess {copy} data.csv --jobs 1")
    Path("assessing", name, "assessment.npz").write_bytes(midway(versions, "estimate"))
    return {"command": line}


def freeze_examples():
    Path("examples").mkdir()
    for table in (documented.ROOT / "examples").glob("*.csv"):
        shutil.copy(table, "examples")
    pages = {documented.name(page): documented.runnable_blocks(page) for page in documented.PAGES}
    return {name: blocks for name, blocks in pages.items() if any(documented.steps_of(blocks))}


def freeze():
    write_tables()
    runs = {name: freeze_run(name, lines) for name, lines in RUNS.items()}
    expected = {
        "finished": runs | {"fit-python": freeze_python_run(), "fit-updated": freeze_update()},
        "exported": {name: freeze_export(name) for name in EXPORTED},
        "unfinished": {name: freeze_checkpoint(name, *case) for name, case in CHECKPOINTS.items()},
        "assessing": {name: freeze_assessment(name, line) for name, line in ASSESSMENTS.items()},
        "study": {"command": STUDY, "json": answer(f"{STUDY} --seeds 2 --json")},
        "inspect": {"command": INSPECT, "json": answer(INSPECT)},
    }
    rounded = json.loads(json.dumps(expected), parse_float=lambda text: float(f"{float(text):.9g}"))
    Path("expected.json").write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
    Path("examples.json").write_text(json.dumps(freeze_examples(), indent=1) + "\n")
    Path("interface.json").write_text(json.dumps(describe_interface()) + "\n")


def left_out(folder, names):
    """All that is made again from the rest."""
    if Path(folder).name == "study":
        return set(names) - {"study.json", "runs"}
    return {"scratch", "applied.csv", "validation.html", "report.html", "front.csv"}


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=Path(ff.__file__).parent, text=True).strip()


if __name__ == "__main__":
    home = Path(__file__).parent / git("rev-parse", "--short=7", "HEAD")
    if home.exists() or git("status", "--porcelain", "."):
        raise SystemExit(f"{home.name} is frozen already, or its source has uncommitted changes.")
    with TemporaryDirectory() as scratch, chdir(scratch):  # relative paths keep this machine's out
        freeze()
        shutil.copytree(scratch, home, ignore=left_out)
    print(f"Froze {ff.__file__} in {home}")
