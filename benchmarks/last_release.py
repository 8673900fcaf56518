"""Running a benchmark's function under the last release, which is taken from this clone's history."""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

COMMIT, NAME = "5462c52", "0.2.0"
_HERE = Path(__file__).parent
_CHILD = """
import importlib, pickle, sys
from joblib import Parallel, delayed
module, name, tasks = pickle.load(sys.stdin.buffer)
function = getattr(importlib.import_module(module), name)
pickle.dump(Parallel(-1)(delayed(function)(*task) for task in tasks), sys.stdout.buffer)
"""


@contextmanager
def source():
    """A folder for PYTHONPATH."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(
            ["git", "archive", COMMIT, "src"], cwd=_HERE.parent, stdout=subprocess.PIPE, check=True
        )
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        yield f"{folder}/src"


def under_the_release(module, name, tasks):
    """What that function of that benchmark gives for each tuple of arguments."""
    with source() as folder:
        done = subprocess.run(
            [sys.executable, "-c", _CHILD],
            input=pickle.dumps((module, name, tasks)),
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([folder, str(_HERE)])},
            check=True,
        )
    return pickle.loads(done.stdout)
