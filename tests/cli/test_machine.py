"""Code pages, memory, and numbers too large for the machine."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from featurefront.tables import limits


@pytest.fixture
def table(tmp_path):
    def save(scale=1.0, target_scale=None):
        x = np.random.default_rng(0).normal(size=(2, 60))
        y = x[1] > 0 if target_scale is None else x[1] * target_scale
        pd.DataFrame({"a": x[0], "β-glucose": x[1] * scale, "y": y}).to_csv(tmp_path / "t.csv", index=False)
        return tmp_path / "t.csv", "--target", "y"

    return save


@pytest.mark.slow
@pytest.mark.parametrize("as_json", [False, True])
def test_a_code_page_escapes_the_letters_that_it_lacks(table, as_json):
    command = [sys.executable, "-m", "featurefront", "inspect", *table(), *["--json"] * as_json]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert (done.returncode, rb"\u03b2-glucose" in done.stdout) == (0, True)
    assert not as_json or json.loads(done.stdout)["columns"][1]["name"] == "β-glucose"


def test_a_table_too_large_for_the_machine_is_refused(run, table, monkeypatch):
    monkeypatch.setattr(limits.psutil, "virtual_memory", lambda: SimpleNamespace(total=1000))
    ran = run("select", *table())
    assert (ran.status, "GB of memory" in ran.err) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["select", "fit"])
@pytest.mark.parametrize(
    ("algorithm", "size"),
    [("auto", 10**8), ("nsga3", 10**8), *((name, 10**5) for name in ("spea2", "ibea", "knea", "daea"))],
)
def test_too_large_a_population_is_refused(run, table, monkeypatch, command, algorithm, size):
    monkeypatch.setattr(limits, "memory_size", lambda: 8e9)
    ran = run(command, *table(), "--algorithm", algorithm, "--population-size", size)
    assert (ran.status, "population_size" in ran.err, f"{size:,}" in ran.err) == (2, True, True)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [1e160, 4e307])
@pytest.mark.parametrize("scaler", ["none", "standard", "robust"])
def test_features_too_large_to_square_are_refused(run, table, scaler, scale):
    ran = run("select", *table(scale), "--scaler", scaler)
    assert (ran.status, "'β-glucose' holds" in ran.err, "Warning" in ran.err) == (2, True, False)


@pytest.mark.parametrize("command", ["select", "fit"])
def test_a_target_too_large_to_square_is_refused(run, table, command):
    ran = run(command, *table(target_scale=1e160), "--estimator", "linear_regression")
    assert (ran.status, "'y' holds" in ran.err, "Warning" in ran.err) == (2, True, False)
