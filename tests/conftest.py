import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real tables, with paper/, more/ and MANIFEST.tsv in it."""
    folder = os.environ.get("FEATUREFRONT_TEST_DATA")
    if not folder:
        pytest.skip("FEATUREFRONT_TEST_DATA does not name the folder of real tables")
    return Path(folder).resolve()
