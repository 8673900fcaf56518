"""What a user does with a release's files, as plain values. Both the freezing and the tests use these."""

import io
import json
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from sklearn.linear_model import LinearRegression

import featurefront as ff
from featurefront.cli import main

# A later release may word these otherwise.
SENTENCES = ("reason", "reasons", "notices", "description", "own_preparation")
BOOKKEEPING = ("format_version", "edition", "seal")


def read(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def promised(value):
    """JSON without the keys whose values may change."""
    if isinstance(value, dict):
        return {key: promised(each) for key, each in value.items() if key not in SENTENCES + BOOKKEEPING}
    return [promised(each) for each in value] if isinstance(value, list) else value


def command(line):
    """What the command prints."""
    with redirect_stdout(io.StringIO()) as out:
        try:
            main(line.split())
        except SystemExit as ending:
            if ending.code:
                raise ff.InputError(f"featurefront {line} ended with status {ending.code}") from None
    return out.getvalue()


def answer(line):
    return promised(json.loads(command(line)))


def counting_fits(line):
    """The command's whole JSON, and how many regressions were fitted on the way."""
    with patch.object(LinearRegression, "fit", autospec=True, side_effect=LinearRegression.fit) as fit:
        return json.loads(command(f"{line} --json")), fit.call_count


def picked(run, rule):
    found = answer(f"pick {run} {rule} --no-save --json")
    estimate = found["estimate"] and found["estimate"]["error"]
    return {"picked": found["picked"], "pick": found["pick"], "estimate": estimate}


def predicted(model, task):
    with warnings.catch_warnings(action="ignore", category=ff.Notice):
        rows = ff.read_table("new.csv")
        found = {"predict": model.predict(rows).tolist()}
        if task == "classes":
            found |= {"classes": model.classes_.tolist(), "proba": model.predict_proba(rows).tolist()}
        if task == "survival":
            found |= {"risk": model.predict_risk(rows).tolist()}
            found |= {"early_risk": model.predict_risk(rows, horizon=6).tolist()}
    return found


def applied(run, flags=""):
    command(f"apply {run} new.csv {flags} --out applied.csv --overwrite")
    return json.loads(
        pd.read_csv("applied.csv").drop(columns="Note", errors="ignore").to_json(orient="split", index=False)
    )


def validated(run):
    return answer(f"validate {run} new.csv --by site --out validation.html --overwrite --json")
