"""A large, regular file takes a quicker way, which must give what the plain one does."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurefront import InputError
from featurefront.findings.notices import noticing
from featurefront.reading import indexed, load_table
from featurefront.reading.source import Source

NUMBERS = ["1", "-2", "0.5", "1e3", "", "NA", "?", "17.25", "+3", "0"]
ODD = [
    "007",
    "1.234",
    "1,5",
    "a b",
    'q"r',
    " x",
    "é",
    "-",
    "x\ny",
    "12%",
    "9007199254740993",
    "a;b",
    "inf",
    "h0",
]
COLUMNS = st.lists(
    st.sampled_from([NUMBERS, NUMBERS, NUMBERS[:2], ODD[:2], ODD[2:5], NUMBERS + ODD]), min_size=2, max_size=4
)


def outcome(path):
    with noticing(silent=True) as notices:
        try:
            table = load_table(path)
        except InputError as error:
            return str(error)
    return table.frame.dtypes.to_dict(), table.frame.to_csv(), table.gap_spellings, table.how, notices


@pytest.mark.slow
@given(
    st.data(),
    COLUMNS,
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_both_ways_agree(tmp_path_factory, data, columns, delimiter, ending, quoting, has_mark):
    rows = data.draw(st.lists(st.tuples(*map(st.sampled_from, columns)), min_size=3, max_size=12))
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([[f"h{place}" for place in range(len(columns))], *rows])
    (path := tmp_path_factory.mktemp("indexed") / "table.csv").write_bytes(
        text.getvalue().encode("utf-8-sig" if has_mark else "utf-8")
    )
    slow = outcome(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(indexed, "FEWEST_LINES", 0)
        patch.setattr(indexed, "_BYTES_AT_ONCE", 20)
        assert outcome(path) == slow


def test_a_tall_file_is_indexed_and_a_ragged_one_is_not():
    content = pd.DataFrame({"a": range(6000), "b": 'say "hi", twice'}).to_csv(index=False).encode()
    assert indexed.index_grid(Source(content, "utf_8", 6002), ",").row(5999) == [
        "5998",
        'say "hi", twice',
        "",
    ]
    assert indexed.index_grid(Source(content + b"1,2,3\n4\n", "utf_8", 6004), ",") is None


@pytest.mark.parametrize("form", ["{:.3f}", "{:.9f}", "{:.17g}", "{:.5e}"])
def test_a_tall_files_numbers_are_the_nearest_floats(form, tmp_path):
    cells = [form.format(each) for each in np.random.default_rng(0).normal(0, 300, 6000) ** 3 / 1e5]
    (tmp_path / "tall.csv").write_text(
        "".join(f"{cell},1\n" for cell in ["a", *cells]).replace(",1", ",b", 1)
    )
    with noticing(silent=True):
        assert load_table(tmp_path / "tall.csv").frame["a"].tolist() == list(map(float, cells))
