from functools import cache

import pytest
from export.engines import database, opened, postgres_socket  # noqa: F401
from export.examples import FITTED, REAL, SEEDED, fitted, real, seeded
from report.test_browser import browser  # noqa: F401


@pytest.fixture(scope="session")
def example_named(request):
    return cache(
        lambda name: (
            real(name, request.getfixturevalue("data_folder"))
            if name in REAL
            else (fitted if name in FITTED else seeded)(name)
        )
    )


@pytest.fixture(params=[*SEEDED, *FITTED, *(pytest.param(name, marks=pytest.mark.slow) for name in REAL)])
def name(request):
    return request.param


@pytest.fixture
def example(example_named, name):
    return example_named(name)
