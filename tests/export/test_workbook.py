"""The workbook, filled in and then recalculated by LibreOffice."""

import os

import numpy as np
import pytest
from export.engines import filled, recalculate, workbook_of
from export.examples import AWKWARD, FITTED, REAL, SEEDED, seeded


@pytest.fixture(scope="module")
def recalculated(example_named, tmp_path_factory):
    names = [*SEEDED, *FITTED, *(REAL if os.environ.get("FEATUREFRONT_TEST_DATA") else ())]
    books = {name: filled(example_named(name).card, example_named(name).records()) for name in names}
    typed = [["high"], ["12"], [None] * 8 + ["soon"], [1e300], [None] * 3 + ["unheard of"], [None]]
    books["typed"] = filled(seeded("cutoff-0").card, typed)
    return recalculate(books, tmp_path_factory.mktemp("workbooks"))


@pytest.mark.slow
def test_it_predicts_as_python_does(example, name, recalculated):
    columns = recalculated(name)
    *rows, unused = zip(*(columns[title] for title in example.card.outputs), strict=True)
    example.check(rows)
    assert not any(unused)
    model = example.card.model
    assert columns.get("predicted_class", [])[:-1] == (
        example.classes if model.cutoff or len(model.classes) > 2 else []
    )
    if model.per_point:
        assert columns["points"][:-1] == example.model.predict_points(example.rows).tolist()
    if name in FITTED:
        assert [note or None for note in columns["Note"][:-1]] == example.notes
    if len(example.card.model.intercept) == 1:
        adds = [own[:-1] for title, own in columns.items() if title.endswith((" adds", " add"))]
        expected = example.with_model(stand_ins=None).model.contributions(example.rows).to_numpy().T[1:]
        np.testing.assert_allclose(adds, expected, rtol=0, atol=1e-9)


@pytest.mark.slow
def test_text_for_a_number_is_an_error_and_odd_cells_get_a_note(recalculated):
    columns = recalculated("typed")
    assert columns["prediction"][:3] == columns["predicted_class"][:3] == ["#N/A"] * 3
    assert columns["Note"][:6] == [
        *(f"Cannot read: {name}" for name in (AWKWARD[0], AWKWARD[0], "select")),
        f"Unlike the model's data: {AWKWARD[0]}, far outside its range",
        f"Unlike the model's data: {AWKWARD[3]}",
        "9 not recorded",
    ]


def test_names_stay_text_and_formulas_stay_within_excels_limit():
    example = seeded("more-1")
    book = workbook_of(example.card, 1)
    assert [cell.value for cell in book["Predict"][1]][1:10] == list(example.rows)
    formulas = [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert {(cell.parent.title, cell.row) for cell in formulas} == {("Predict", 2)}
    assert max(len(cell.value) for cell in formulas) < 8192
    assert set(AWKWARD) <= {cell.value for cell in book["Model"]["C"]}
