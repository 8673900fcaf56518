import socket

import pytest

from featurefront.study import outputs


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """Downloads go to a loopback port that this test holds and that answers nobody."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("FEATUREFRONT_UCI_URL", f"http://127.0.0.1:{held.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
        yield


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing takes longer than these small studies do."""
    monkeypatch.setattr(outputs, "_pictures", lambda study: {})
