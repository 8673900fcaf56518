import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

import featurefront as ff
from featurefront.present.report.figures import figure_files


def svg_texts(content):
    return {each.text for each in ElementTree.fromstring(content).iter("{http://www.w3.org/2000/svg}text")}


@pytest.mark.slow
def test_a_selector_a_result_and_a_folder_give_the_same_points(selector, tmp_path):
    selector.save(tmp_path)
    for run in (selector, selector.result_, tmp_path, str(tmp_path)):
        figure = ff.plot_front(run, against="missing")
        assert isinstance(figure, Figure)
        points = figure.axes[0].collections[0].get_offsets()
        assert points.tolist() == selector.front_[["missing", "error"]].to_numpy().tolist()


@pytest.mark.slow
def test_a_figure_shows_itself_and_belongs_to_no_window(lone):
    figure = ff.plot_front(lone)
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert figure.canvas.manager is None


@pytest.mark.slow
def test_names_are_not_mathematics(awkward, awkward_names):
    files = figure_files(awkward, "svg", 72)
    names = ("front", "subsets", "frequency", "gaps", "convergence", "calibration", "roc", "net_benefit")
    assert set(files) == {f"{name}.svg" for name in (*names, "performance")}
    assert {text.removeprefix("★ ") for text in svg_texts(files["frequency.svg"]) if text} >= {*awkward_names}


@pytest.mark.slow
def test_nothing_of_a_vast_run_is_cut_off(vast):
    for plot in (ff.plot_subsets, ff.plot_gaps, ff.plot_frequency):
        figure = plot(vast)
        figure.draw_without_rendering()  # a layout that collapses would warn
        box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert 0 <= box.x0 < box.x1 <= width < 18
        assert 0 <= box.y0 < box.y1 <= height < 11


@pytest.mark.slow
def test_characters_without_a_font_give_one_notice(lone):
    (subset,) = lone.subsets()
    subset["features"] = ("\U00017000\U00017001",)  # Tangut
    with pytest.warns(ff.Notice, match="no font") as raised:
        figure_files(replace(lone, picked=subset, resampling=None, convergence=[]), "png", 30)
    assert len(raised) == 1


def test_a_selector_that_has_not_resampled_does_so(fit, table):
    selector = fit(table[0][["a", "d"]], pick="best")
    with pytest.raises(ff.InputError, match="resampling"):
        ff.plot_frequency(selector.result_)
    assert ff.plot_frequency(selector).axes[0].get_yticklabels()[0].get_text() == "★ a"


def test_what_cannot_be_plotted_is_named(lone, tmp_path):
    for plot, message in [
        (lambda: ff.plot_gaps(lone), "no gaps"),
        (lambda: ff.plot_history(lone), "GeneticSelector"),
        (lambda: ff.plot_convergence(replace(lone, convergence=[])), "first step"),
        (lambda: ff.plot_front(lone, against="cost"), "against must be one of 'n_features', 'missing'"),
        (lambda: ff.plot_front(ff.ParetoSelector()), "ParetoSelector that is not fitted"),
        (lambda: ff.plot_front(lone.front), "got a DataFrame"),
        (lambda: ff.plot_front(tmp_path), "Cannot read"),
    ]:
        with pytest.raises(ff.InputError, match=message):
            plot()


def test_the_history_has_a_panel_for_each_figure(genetic):
    figure = ff.plot_history(genetic)
    assert [len(axes.lines) for axes in figure.axes] == [2, 1, 1, 1]
    assert list(figure.axes[0].lines[1].get_ydata())[-1] == genetic.genetic["best_fitness"]


@pytest.mark.slow
def test_the_drawing_libraries_are_imported_only_on_use():
    script = """
import sys, featurefront.present.saving
assert not {"jinja2", "plotly", "matplotlib"} & set(sys.modules)
import featurefront.present.report.page
assert "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
