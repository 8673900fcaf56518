"""Cells and rows that are not what they first seem."""

import numpy as np
import pandas as pd
import pytest

from featurefront.findings.notices import noticing
from featurefront.reading import ReadOptions, load_table, read_table

both_ways = pytest.mark.parametrize("rows", [60, 5200])


def measurements(rows):
    rng = np.random.default_rng(0)
    columns = {"age": rng.integers(20, 90, rows), "bmi": rng.normal(27, 4, rows).round(1)}
    return pd.DataFrame(columns | {"y": rng.integers(2, size=rows)})


def beside(cells, rows=60, **writing):
    """With the telling cells last, where a look at the first rows misses them."""
    return (
        measurements(rows).assign(x=[cells[0]] * (rows - len(cells)) + cells).to_csv(index=False, **writing)
    )


@pytest.mark.slow
@both_ways
@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["2", "1,2", "3", "1,3", "1,10", "1"], {"1", "2", "3", "1,2", "1,3", "1,10"}),
        (["2", "3, 1", "1,3", "1,2,3"], {"2", "1,3", "1,2,3"}),
        (["2", "1;2", "1"], {"1", "2", "1;2"}),
    ],
)
def test_lists_of_answers(read, rows, cells, levels):
    assert set(read(beside(cells, rows), "lists of answers")["x"]) == levels
    assert set(read(beside(cells, rows), categorical="x")["x"]) == levels


def test_decimal_commas_stay_decimals(read):
    cells = ["2", "1,2", "3", "1,3"]
    assert read(beside(cells, sep=";", decimal=","), "If they list answers")["x"].iloc[-1] == 1.3
    for doses in (["1", "1,5", "2,5", "5"], ["1", "1,2", "2,2", "2"]):
        assert read(beside(doses), "decimal commas")["x"].dtype == float


@both_ways
def test_limits(read, rows):
    text = beside(["6.5", "7", "<5", "≥ 9.5"], rows)
    assert read(text, "--at-limits", at_limits=False)["x"].isna().sum() == 2
    assert read(text, "2 cells beyond")["x"].tolist()[-3:] == [7, 5, 9.5]


@pytest.mark.parametrize("cells", [["1", "2", ">2"], ["3", "1-2"], ["0", "1", "2", "3+"]])
def test_open_levels_stay_levels_without_a_word(read, cells):
    assert set(read(beside(cells), at_limits=True)["x"]) == set(cells)


def test_new_files_inherit(save):
    with noticing(silent=True):
        trained = load_table(save('a,b\n"1,2",<5\n2,6.5\n"1,3",7\n3,8\n'), ReadOptions(at_limits=True))
        options = ReadOptions(inherited=trained.declarations(), header=True)
        assert load_table(save('a,b\n"2,1",>9\n'), options).frame.iloc[0].tolist() == ["1,2", 9]


@both_ways
@pytest.mark.parametrize("place", ["first", "last"])
def test_unlabelled_totals(read, rows, place):
    table = measurements(rows)
    header, *lines = table.to_csv(index=False).splitlines()
    total = f"{table['age'].sum()},{table['bmi'].mean():.1f},{table['y'].sum()}"
    text = "\n".join([header, total, *lines] if place == "first" else [header, *lines, total])
    pd.testing.assert_frame_equal(read(text, "of totals"), table)


def test_a_large_row_is_no_total(read):
    assert len(read(measurements(60).to_csv(index=False) + "9000,9000,1\n")) == 61


@pytest.mark.parametrize("share", [0.05, 0.6])
def test_dates_in_two_spellings(read, share):
    cells = [f"{row % 28 + 1}/03/2023" if row < 60 * share else str(44900 + row) for row in range(60)]
    assert read(beside(cells), "dates in two spellings")["x"].tolist() == cells


@pytest.mark.slow
@pytest.mark.parametrize("genes", [30, 5100])
def test_samples_in_columns(read, genes):
    table = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (12, genes)).round(2)).add_prefix("G")
    table.insert(0, "kind", ["normal", "tumour"] * 6)
    table.insert(0, "name", [f"S{row}" for row in range(12)])
    text = table.T.to_csv(header=False)
    read(text, "--transpose", "headings")
    assert read(text, transpose=True).to_dict("list") == table.to_dict("list")


def test_turning_leaves_out_titles_and_takes_the_header_of_r(read):
    table = read(
        "My study\ns1,s2,s3\na,1,2,3\nb,4,x,6\nc,7,8,\n", "above", "named '1'", "column 3", transpose=True
    )
    assert list(table) == ["1", "a", "b", "c"]
    assert table["a"].tolist() == [1, 2, 3]


def test_a_turned_workbook_keeps_its_dates(tmp_path):
    table = measurements(8).assign(seen=pd.date_range("2020-01-01", periods=8))
    table.T.to_excel(tmp_path / "t.xlsx", header=False)
    turned = read_table(tmp_path / "t.xlsx", transpose=True)
    assert turned.to_dict("list") == table.to_dict("list")
