"""The plotted numbers, against the table and the front from which they come."""

import pytest

from featurefront.present.report import columns, progress, subsets
from featurefront.present.report.charts import Axis


@pytest.mark.slow
def test_the_front_has_each_subset_and_the_pick(result):
    steps, dots, star, level = subsets.front_panel(result).series
    front = result.front
    assert [dots.x, dots.y, dots.depth] == [
        front[name].tolist() for name in ("n_features", "error", "missing")
    ]
    assert [note[0] for note in dots.notes] == [", ".join(names) for names in front["features"]]
    assert (star.x, star.y) == ([result.picked["n_features"]], [result.picked["error"]])
    assert level.y == [result.estimate["error"]] * 2
    assert dict(zip(steps.x, steps.y, strict=True)) == {
        size: front["error"][front["n_features"] <= size].min() for size in front["n_features"]
    }


def test_a_pick_off_the_front_is_shown_beside_it(off_front):
    panel = subsets.front_panel(off_front, "missing")
    _, dots, star = panel.series
    assert len(dots.x) == len(off_front.front)
    assert (star.name, star.x, star.y) == ("Picked (off the front)", [0.6], [0.55])
    assert panel.x.limits[1] > 0.6
    assert panel.y.limits[1] > 0.55


def test_a_figure_that_never_varies_gets_no_axis(fit, table, lone):
    assert subsets.front_panel(lone).depth is None
    assert subsets.front_panel(fit(min_features=2, max_features=2, pick="best").result_).x.is_share


def test_the_map_spells_out_every_subset(off_front):
    grid = subsets.subsets_grid(off_front)
    rows = [{name for name, is_on in zip(grid.columns, cells, strict=True) if is_on} for cells in grid.cells]
    assert sorted(map(sorted, rows)) == sorted(sorted(each["features"]) for each in off_front.subsets())
    assert [row for row, is_picked in zip(rows, grid.is_picked, strict=True) if is_picked] == [set("def")]
    assert not grid.caption


def test_a_long_map_keeps_the_pick_and_the_lowest_error_and_says_what_it_omits(vast):
    grid = subsets.subsets_grid(vast)
    assert (len(grid.rows), len(grid.columns), sum(grid.is_picked)) == (30, 32, 1)
    assert f"{vast.front['error'].min():.3f}" in grid.bars[0].texts
    assert "30 of 1,000 subsets" in grid.caption


def test_frequency_stands_against_the_share_of_rows_with_a_gap(result, table):
    drawn = {
        name: (x, y)
        for series in columns.frequency_panel(result).series
        for x, y, note in zip(series.x, series.y, series.notes, strict=True)
        for name in note[0].split(", ")
    }
    shares, frequency = table[0].isna().mean(), result.resampling["frequency"]
    assert drawn == {name: (share, frequency.get(name, 0)) for name, share in shares.items()}


@pytest.mark.slow
def test_columns_that_were_not_searched_have_no_frequency(awkward, awkward_names):
    assert sorted(columns.frequency_grid(awkward).rows) == sorted(awkward_names)


def test_the_gaps_are_those_that_were_planted(result):
    gappiest, patterns = columns.gappiest_grid(result), columns.patterns_grid(result)
    assert (gappiest.rows, gappiest.bars[0].texts) == (["f", "c", "b"], ["50%", "25%", "10%"])
    found = {
        "".join(name for name, is_gap in zip(patterns.columns, cells, strict=True) if is_gap): rows
        for cells, rows in zip(patterns.cells, patterns.bars[0].texts, strict=True)
    }
    assert found == {"f": "60", "": "24", "c": "24", "b": "6", "cb": "6"}


def test_the_history_has_every_figure_of_every_generation(genetic):
    drawn = [series.y for panel in progress.history_panels(genetic) for series in panel.series]
    keys = ["mean_fitness", "best_fitness", "best_n_features", "mean_hamming", "overlap"]
    assert drawn == [[row[key] for row in genetic.genetic["history"]] for key in keys]


@pytest.mark.parametrize("values", [[1], [0, 0], [1, 2], [7, 340], [1, 6000], [1001, 1002], [49, 10**8]])
def test_a_counting_axis_has_a_few_ticks_within_its_limits(values):
    axis = Axis.counting("", values)
    assert 1 <= len(axis.ticks) <= 9
    assert all(axis.limits[0] < each < axis.limits[1] for each in [*values, *axis.ticks])
