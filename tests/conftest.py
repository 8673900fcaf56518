import gc
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from featurefront.cli import main

# The workers have a core each. Python's other processes, which many tests start, inherit this.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PYTHONDONTWRITEBYTECODE="")
threadpool_limits(1)
gc.set_threshold(50_000)  # as the command line has it

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Real tables, a browser or a cluster make a test slow."""
    for item in items:
        if {"data_folder", "browser", "address"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real tables, with paper/, more/ and MANIFEST.tsv in it."""
    folder = os.environ.get("FEATUREFRONT_TEST_DATA")
    if not folder:
        pytest.skip("FEATUREFRONT_TEST_DATA does not name the folder of real tables")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def clinic_file():
    return Path(__file__).parents[1] / "examples/clinic.csv"


@pytest.fixture
def short_workbooks(monkeypatch):
    """A workbook's thousand rows of formulas are all alike, and take seconds to write."""
    monkeypatch.setattr("featurefront.exporting.workbook._MOST_ROWS", 3)


@pytest.fixture
def run(capsys):
    """Runs the command line in this process. A run is stored with no report, unless one is asked for."""

    def run_command(*arguments, report=False):
        if arguments[:1] in [("fit",), ("select",)] and not report:
            arguments += ("--no-report",)
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return run_command
