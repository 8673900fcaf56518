import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest

from featurefront import InputError
from featurefront.study import load_uci
from featurefront.study.uci import UCI_TABLES

SYNTHETIC = b"63,1,4,140,260,0,1,112,1,.7,2,?,?,2\n44,1,4,130,209,0,1,127,0,0,?,?,?,0\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a loopback server offers as the table "va"."""
    file = tmp_path / "site/heart-disease/processed.va.data"
    file.parent.mkdir(parents=True)
    file.write_bytes(SYNTHETIC)
    monkeypatch.setitem(
        UCI_TABLES, "va", UCI_TABLES["va"]._replace(sha256=hashlib.sha256(SYNTHETIC).hexdigest())
    )
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        monkeypatch.setenv("FEATUREFRONT_UCI_URL", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield file
        server.shutdown()


def test_a_table_is_downloaded_once(served):
    X, y = load_uci("va")
    assert X["oldpeak"].tolist() == [0.7, 0]
    assert X.isna().sum().sum() == 5
    assert (y.name, y.tolist()) == ("num", [2, 0])
    assert "Detrano" in X.attrs["credit"]
    served.unlink()
    pd.testing.assert_frame_equal(load_uci("va")[0], X)


def test_a_changed_file_is_refused_and_not_kept(served, tmp_path):
    served.write_bytes(SYNTHETIC + b"\n")
    with pytest.raises(InputError, match="wrong SHA-256"):
        load_uci("va")
    assert not list((tmp_path / "cache").iterdir())
    with pytest.raises(InputError, match="is not the UCI file"):
        load_uci("va", served.parent)


def test_offline_the_message_says_which_file_to_put_where(tmp_path):
    with pytest.raises(InputError) as refusal:
        load_uci("hepatitis")
    assert f"Put the file hepatitis.data in {tmp_path / 'cache'}" in str(refusal.value)
    with pytest.raises(InputError, match=r"hepatitis\.data: No such file.*Get it from"):
        load_uci("hepatitis", tmp_path)
    with pytest.raises(InputError, match="Did you mean 'hepatitis'"):
        load_uci("hepatits")


@pytest.mark.parametrize("name", UCI_TABLES)
def test_the_tables_are_those_of_the_manifest(data_folder, name):
    manifest = pd.read_csv(data_folder / "MANIFEST.tsv", sep="\t", index_col="sha256")
    listed = manifest.loc[UCI_TABLES[name].sha256]
    X, y = load_uci(name, data_folder / "paper")
    assert X.shape == (listed["rows"], listed["feature_columns"])
    assert (y.nunique(), X.isna().sum().sum()) == (listed["classes"], listed["missing_cells"])
    assert listed["original_credit"].split("doi:")[1].split(";")[0] in X.attrs["credit"]
    assert isinstance(X.index, pd.RangeIndex)


def test_arrhythmia_has_its_documented_columns():
    numbered = dict(enumerate(UCI_TABLES["arrhythmia"].columns, start=1))
    expected = {14: "J angle", 16: "DI Q width", 27: "DI diphasic T", 160: "DI JJ amplitude", 279: "V6 QRSTA"}
    assert expected.items() <= numbered.items()
    assert len(set(numbered.values())) == 280
