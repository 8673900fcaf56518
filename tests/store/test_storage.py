import json
import os

import pandas as pd
import pytest

from featurefront import InputError, ParetoSelector, load_result

from samples import planted


@pytest.fixture(scope="module")
def selector():
    X, y = planted()
    return ParetoSelector(random_state=3, pick="best").fit(X.rename(columns={"f0": "=1+1", "f1": "größe"}), y)


@pytest.mark.slow
def test_a_result_opens_whole(selector, tmp_path):
    selector.save(tmp_path / "a/b", report=False)
    result = load_result(tmp_path / "a/b")
    pd.testing.assert_frame_equal(result.front, selector.front_, check_exact=True)
    assert result.to_json() == selector.result_.to_json()
    assert (result.seed, result.settings["cv"], result.versions["pandas"]) == (3, 10, pd.__version__)


def test_names_in_the_csv_are_not_formulas(selector, tmp_path):
    selector.save(tmp_path, report=False)
    assert "'=1+1; größe" in pd.read_csv(tmp_path / "front.csv")["features"].tolist()


def test_a_run_is_replaced_only_when_asked(selector, tmp_path):
    (tmp_path / "result.json").write_text("earlier")
    with pytest.raises(InputError, match="already exists"):
        selector.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
    selector.save(tmp_path, overwrite=True)
    assert load_result(tmp_path).seed == 3


@pytest.mark.slow
def test_a_full_disk_spoils_nothing(selector, tmp_path, monkeypatch):
    selector.save(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    room = iter([True])

    def fill_up(descriptor):
        if not next(room, False):
            raise OSError(28, "No space left on device")

    other = ParetoSelector(random_state=0, pick="best").fit(*planted())
    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(InputError, match="No space left"):
        other.save(tmp_path, overwrite=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "Cannot read"),
        ('{"format_ver', "damaged"),
        ("[]", "damaged"),
        ('{"format_version": 1}', "damaged"),
        (json.dumps({"format_version": 99}), "version 99"),
    ],
)
def test_unreadable_results_are_refused(tmp_path, text, cause):
    if text:
        (tmp_path / "result.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_result(tmp_path)


def test_the_hash_follows_the_data():
    X, y = planted(60, 3)
    tables = [(X, y), (X.copy(), y), (X.assign(f0=X["f0"].mask(X.index == 0)), y), (X, y[::-1])]
    hashes = [ParetoSelector(pick="best").fit(*table).result_.data_hash for table in tables]
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 3


def test_any_malformed_field_is_named(selector, tmp_path):
    selector.save(tmp_path, report=False)
    path = tmp_path / "result.json"
    stored = json.loads(path.read_text())
    for name in stored.keys() - {"format_version", "notices", "seal"}:  # only the seal covers these
        path.write_text(json.dumps(stored | {name: [None]}))
        with pytest.raises(InputError, match=f"damaged: {name}"):
            load_result(tmp_path)
    path.write_text(json.dumps(stored | {"front": []}))
    with pytest.raises(InputError, match="damaged: front"):
        load_result(tmp_path)


@pytest.mark.slow
def test_the_rows_of_another_run_on_the_same_table_are_not_used(tmp_path):
    for name in ("f0", "f1"):
        ParetoSelector(keep=[name], max_features=1).fit(*planted()).save(
            tmp_path / name, data=True, report=False
        )
    assert load_result(tmp_path / "f1").pick["reason"] == "It is the only subset of the front."
    (tmp_path / "f0/rows.npz").replace(tmp_path / "f1/rows.npz")
    with pytest.raises(InputError, match="another run's"):
        load_result(tmp_path / "f1")


@pytest.mark.slow
def test_an_infinite_limit_is_no_limit(tmp_path):
    ParetoSelector(pick="best").fit(*planted()).choose(max_missing=float("inf")).save(tmp_path, report=False)
    assert load_result(tmp_path).pick["limits"] == {}
