"""The page's text, and the commands that write it."""

import re
from dataclasses import replace
from html import unescape

import pytest

from featurefront import load_result
from featurefront.present import notebook, performance, wording
from featurefront.present.report import page
from featurefront.present.saving import save_run


def text_of(result):
    body = page.render_page(result).partition("<main>")[2].partition("</main>")[0]
    return " ".join(unescape(re.sub("<[^>]*>", " ", body)).split())


def test_the_answer_comes_first_in_the_terminals_words(result):
    answer, _, rest = text_of(result).partition("The front:")
    for sentence in [
        wording.data_sentence(result),
        result.pick["reason"],
        *performance.verdicts(result.estimate),
        performance.with_span(result.estimate["metrics"]["accuracy"]).replace("(", "95% interval ")[:-1],
    ]:
        assert sentence in answer
    assert wording.score_sentence(result) in rest
    (right, wrong), _ = result.estimate["confusion"]
    assert f"no {right / 60:.0%} {right} {wrong} yes" in rest


def test_a_notebook_keeps_the_capitals_of_the_score(fit):
    assert ">1 - AUC</th>" in notebook.run_summary("It", fit(scoring="roc_auc", max_features=1).result_)


def test_an_outdated_estimate_is_nowhere(repicked):
    outdated = replace(repicked, outdated_estimate=repicked.outdated_estimate | {"error": 0.98765})
    assert "made for another pick" in text_of(outdated)
    assert "never saw" not in text_of(outdated)
    assert page.render_page(outdated) == page.render_page(repicked)


def test_a_run_that_was_interrupted_at_once(genetic):
    cut = {"partial": True, "stopped_by": "interruption", "convergence": []}
    text = text_of(replace(genetic, **cut, genetic=genetic.genetic | {"history": []}))
    assert text.index("The result is partial") < text.index("Recommended")


def test_a_regression_has_no_classes(result):
    estimate = (
        result.estimate
        | dict.fromkeys(["classes", "confusion", "recall"])
        | {"metrics": {}, "curves": {}, "baselines": {}, "expected": [], "without": {}, "scoring": "r2"}
    )
    text = text_of(
        replace(result, data=result.data | {"classes": None}, task="numbers", scoring="r2", estimate=estimate)
    )
    assert f"{estimate['majority_error']:.3f} for the mean." in text
    assert ["Recall" in each for each in (text_of(result), text)] == [True, False]


def test_what_was_set_aside(awkward):
    text = text_of(awkward)
    assert "Set aside (constant): <hr>" in text
    assert "Excluded on request: <br>" in text


def test_unprintable_characters_are_spelt_out(result):
    name = "a\x00\u202e\udc80"
    assert (
        rb"a\x00\u202e\udc80" in page.render_page(replace(result, categorical=[name], target=name)).encode()
    )


def test_a_failure_of_the_page_does_not_cost_the_result(result, tmp_path, monkeypatch):
    def interrupt(result, folder):
        raise KeyboardInterrupt

    (tmp_path / "report.html").write_text("of an earlier run")
    monkeypatch.setattr(page, "render_page", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save_run(result, tmp_path, overwrite=True, report=True)
    assert load_result(tmp_path).picked == result.picked
    assert not (tmp_path / "report.html").exists()


@pytest.mark.slow
def test_select_pick_and_report_write_the_page(run, table, tmp_path):
    table[0].assign(ill=table[1]).to_csv(tmp_path / "table.csv", index=False)
    folder = tmp_path / "run"
    report = folder / "report.html"
    options = ["--target", "ill", "--no-estimate", "--jobs", 1, "--out", folder]
    assert run("select", tmp_path / "table.csv", *options, report=True).status == 0
    first = report.read_bytes()
    assert b"table.csv" in first
    report.unlink()
    assert run("report", folder).out == f"{report}\n"
    assert report.read_bytes() == first
    run("pick", folder, "--max-features", 1)
    assert b"Recommended: 1 of 6 columns" in report.read_bytes()


@pytest.mark.slow
def test_report_saves_the_figures_that_the_run_has(run, lone, tmp_path):
    save_run(lone, tmp_path, overwrite=False, report=True)
    assert run("report", tmp_path / "report.html", "--figures", "png", "--dpi", 40).status == 0
    files = sorted((tmp_path / "figures").iterdir())
    assert [file.stem for file in files] == ["convergence", "frequency", "front", "subsets"]
    assert all(file.read_bytes().startswith(b"\x89PNG") for file in files)


@pytest.mark.parametrize(
    ("options", "message"), [([], "Cannot read"), (["--figures", "gif"], "'png', 'svg'")]
)
def test_report_refuses_bad_input(run, tmp_path, options, message):
    ending = run("report", tmp_path / "none", *options)
    assert (ending.status, ending.out) == (2, "")
    assert message in ending.err
    assert not list(tmp_path.iterdir())


def test_a_run_stored_without_a_report_keeps_none_until_one_is_asked_for(
    run, selector, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(page, "render_page", None)
        selector.save(tmp_path, report=False)
        assert run("pick", tmp_path, "knee").status == 0
    assert not (tmp_path / "report.html").exists()
    assert run("report", tmp_path).status == 0
    assert (tmp_path / "report.html").exists()
