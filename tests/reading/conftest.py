import warnings

import pytest

from featurefront.messages import Notice
from featurefront.reading import read_table


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """Read text as a file. There must be exactly one notice holding each text in `notices`."""

    def read(content, *notices, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", Notice)
            table = read_table(save(content), **options)
        said = [str(warning.message) for warning in caught]
        assert len(said) == len(notices), said
        for part, message in zip(notices, said, strict=True):
            assert part in message
        return table

    return read
