"""A kind of term over two inputs, added from outside the package, which is not changed for it."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from export.engines import calculated, filled, ported, queried, recalculate
from export.examples import Example
from report.test_browser import texts
from scipy.special import expit, softmax

from featurefront import ParetoClassifier, export, load_model, load_result
from featurefront.exporting.card import card_of
from featurefront.model.expressions import Curve, Lookup, Named, log
from featurefront.model.formula import formula_of
from featurefront.model.terms import TERMS, Term
from featurefront.present.report.page import render_page
from featurefront.present.showing import print_result


@dataclass(frozen=True, kw_only=True)
class Dosing(Term):
    """The log of a dose from 1 to 9, with a slope for each ward, and a jump from a dose of 5 on."""

    slopes: tuple[tuple[float, float], ...]  # for each score, in each ward
    jump: float

    kind = "dosing"

    def lower(self):
        dose, ward = self.inputs
        logged = Named("log_dose", log(Curve(dose, [1, 9], gap=2, knots=[1, 9])))
        is_high = Curve(dose, [0, 1], gap=0, knots=[1, 5], is_stepped=True)
        return [
            (logged - 1) * Lookup(ward, slopes, gap=0.25, unseen=0.5) - -self.jump * slopes[0] * is_high
            for slopes in self.slopes
        ]


SLOPES = ((0.7, -1.1), (-0.2, 0.9), (0.4, 0.1))
ROWS = pd.DataFrame(
    [(dose, ward) for dose in (-3, 1, 2.5, 4.999, 5, 7, 40, np.nan) for ward in ("a", "b", "c", None)],
    columns=["dose", "ward"],
)


def by_hand(slopes, rows):
    dose, slope = (
        rows["dose"],
        rows["ward"].fillna("gap").map({"a": slopes[0], "b": slopes[1], "c": 0.5, "gap": 0.25}),
    )
    return ((np.log(dose.clip(1, 9).fillna(2)) - 1) * slope + 0.3 * slopes[0] * (dose >= 5)).to_numpy()


@pytest.fixture(scope="module", params=[2, 3], ids=["two classes", "three"])
def plain(request):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.uniform(1, 9, 200), "ward": rng.choice(["a", "b"], 200)})
    y = pd.qcut(X["dose"] + 2 * (X["ward"] == "a") + rng.normal(0, 2, 200), request.param, labels=False)
    return ParetoClassifier(keep=["dose", "ward"]).fit(X, y.rename("y"))


@pytest.fixture(scope="module")
def result(plain):
    """Its ward has no term of its own."""
    model = plain.model_.additive
    pair = Dosing(inputs=model.inputs, spread=9.0, slopes=SLOPES[: len(model.intercept)], jump=0.3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(TERMS, "dosing", Dosing)
        yield replace(
            plain.result_, formula=formula_of(replace(model, terms=(model.terms[0], pair), stand_ins=None))
        )


@pytest.fixture(scope="module")
def example(result):
    return Example(card_of(result), ROWS)


def test_numpy_computes_it(plain, example):
    model = plain.model_.additive
    adds = np.array([by_hand(slopes, ROWS) for slopes in SLOPES[: len(model.intercept)]])
    scores = np.array(model.intercept)[:, None] + replace(model, stand_ins=None).contributions(ROWS)[0] + adds
    example.check((expit(scores) if len(scores) == 1 else softmax(scores, axis=0)).T)
    np.testing.assert_allclose(example.model.contributions(ROWS).filter(like="dose and ward").T, adds)


@pytest.mark.filterwarnings("ignore::featurefront.Notice")
def test_the_json_computes_it(result, example, tmp_path):
    export(result, tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").additive == example.card.model
    example.check(list(ported(example)))


def test_the_query_computes_it(example, database):
    example.check(queried(database, example)[1])


def test_the_calculator_computes_it_and_shows_its_part(example, opened):
    page = opened(example.card)
    example = example._replace(rows=example.rows.dropna(how="all"))  # which gives the base rate
    example.check(calculated(page, example)[0])
    top = example.expected[-1].argmax()
    assert texts(page, "form > .effect small") == ["dose and ward, together"]
    assert float(texts(page, ".adds")[-1]) == pytest.approx(by_hand(SLOPES[top], example.rows)[-1], rel=0.05)


@pytest.mark.slow
def test_the_workbook_computes_it(example, tmp_path):
    columns = recalculate({"pair": filled(example.card, example.records())}, tmp_path)("pair")
    example.check(np.transpose([columns[name][:-1] for name in example.card.outputs]))


def test_a_tick_box_reaches_it(example, database):
    boxed = example.card.model.with_boxes({"ward": "b"})
    found = queried(database, example.with_model(inputs=boxed.inputs, terms=boxed.terms))[1]
    example._replace(rows=ROWS.fillna({"ward": "b"})).check(found)


@pytest.mark.slow
def test_it_is_stored_and_shown(result, tmp_path, capsys):
    (tmp_path / "result.json").write_text(json.dumps(result.to_json()))
    assert load_result(tmp_path).model().additive == card_of(result).model
    assert "<td>5 and (any other)</td>" in render_page(result)
    print_result(result, as_json=False)
    assert "dose and ward" in capsys.readouterr().out
