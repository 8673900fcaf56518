"""Labels and units, from their sources to all that shows a column."""

import io
import json

import openpyxl
import pyreadstat
import pytest

from featurefront import InputError, Notice, ParetoSurvival, load_model, load_result, plot_terms, read_table
from featurefront.present.wording import sampling_sentences
from featurefront.reading.labels import labels_from

import samples

LABEL = "Bilirubin <total> (mg/dL)"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('a,"Bili, serum (µmol/L)"\nb,Age\n', "utf-8"),
        ("column;label\r\na;Bili, serum (µmol/L)\r\nb;Age\r\n", "utf-8-sig"),
        ("name\tUnit\ttype\tLabel\na\tµmol/L\tx\t Bili,  serum\nb\t\tx\tAge\nc\t\tx\t\n", "utf-16"),
    ],
)
def test_a_file_as_people_save_it(tmp_path, text, encoding):
    (file := tmp_path / "labels.csv").write_bytes(text.encode(encoding))
    assert labels_from(file) == {"a": "Bili, serum (µmol/L)", "b": "Age"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("l.csv", "a,one\na,other\n", "two labels for 'a'"),
        ("l.csv", "a,one,x\nb,other,y\n", "must have two columns"),
        ("l.csv", "a\nb\n", "must have two columns"),
        ("l.json", '{"a": 1}', "must map columns to text"),
        ("l.json", "{", "cannot be read"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        labels_from(tmp_path / name)


def text_of(file):
    if file.suffix != ".xlsx":
        return file.read_text().replace("&lt;", "<").replace("&gt;", ">")
    book = openpyxl.load_workbook(io.BytesIO(file.read_bytes()), read_only=True)
    return str([next(book["Predict"].values), *book["Effects"].values, *book["About"].values])


def test_they_reach_the_terminal_the_pages_the_figures_and_the_exports(run, tmp_path):
    X, y = samples.cohort(300)
    X.assign(t=y["time"], dead=y["event"].astype(int)).to_csv(file := tmp_path / "table.csv", index=False)
    (labels := tmp_path / "labels.json").write_text(
        json.dumps({"a": LABEL, "t": "Follow-up (days)", "dead": "death"})
    )
    options = [
        "--target=t",
        "--event=dead",
        "--horizon=5",
        "--no-estimate",
        "--out",
        folder := tmp_path / "run",
    ]
    out = run("fit", file, *options, "--labels", labels, report=True).out
    assert LABEL in out
    assert "risk of death within 5 days" in out
    assert LABEL in text_of(folder / "report.html")
    assert LABEL in [part.get_suptitle() for part in plot_terms(folder).subfigs]
    assert LABEL in run("validate", folder, file, "--accept=validates_training_rows").out
    (late := tmp_path / "late.csv").write_text("b,Albumin (g/L)\n")
    for kind in ("json", "sql", "xlsx", "html"):
        assert (
            run("export", folder, "--labels", late, "--out", path := tmp_path / f"model.{kind}").status == 0
        )
        assert all(each in text_of(path) for each in (LABEL, "Albumin (g/L)", "Risk of death within 5 days"))
    assert [each.label for each in load_model(tmp_path / "model.json").inputs] == [LABEL, "Albumin (g/L)"]
    assert "b" not in load_result(folder).labels


@pytest.mark.parametrize(("kind", "ending"), [("sav", "sav"), ("dta", "dta"), ("xport", "xpt")])
def test_a_packages_own_labels_are_used_unless_others_are_given(run, tmp_path, kind, ending):
    X, y = samples.graded(200, "numbers")
    file = tmp_path / f"table.{ending}"
    getattr(pyreadstat, f"write_{kind}")(
        X.assign(y=y), file, column_labels={"a": LABEL, "b": "Theirs", "y": "Cost"}
    )
    out = run("fit", file, "--target=y", "--no-estimate").out
    assert all(each in out for each in (LABEL, "Theirs", "'Cost'"))
    table = read_table(file)
    model = samples.fitted("numbers", table.drop(columns="y"), table["y"], labels={"b": "Mine"})
    assert {LABEL, "Mine"} <= set(model.effects_["label"])


def test_in_python_they_change_no_prediction_and_a_stray_one_is_named():
    X, y = samples.cohort()
    with pytest.warns(Notice, match="The labels of 'aa' are not used"):
        model = ParetoSurvival(horizon=5, labels={"aa": "A", "time": "Years", "event": "relapse"}).fit(X, y)
    assert model.result_.formula == ParetoSurvival(horizon=5).fit(X, y).result_.formula
    assert "risk of relapse within 5 years" in " ".join(sampling_sentences(model.result_))
