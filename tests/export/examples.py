"""Models with rows to predict: made up from a seed, or fitted on real tables."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from featurefront import ParetoClassifier, ParetoRegressor, ParetoSurvival, read_table
from featurefront.exporting.card import Card, card_of
from featurefront.findings.notices import noticing
from featurefront.learners.fitted import FittedModel
from featurefront.model.formula import formula_of
from featurefront.model.hazards import Baseline, ProportionalHazards
from featurefront.model.inputs import Input, with_gaps_blank
from featurefront.model.links import Identity, Logit, Softmax
from featurefront.model.model import Model
from featurefront.model.terms import MainEffect
from featurefront.present.row_notes import row_notes

import samples

AWKWARD = ["O'Brien", 'a"b', "=1+1", "</script><!--", "x\n-- */ y", "<r>&amp;</r>", "ff_1", "@ %s ?\\"]
WORDS = [*AWKWARD, "Mild", "mild", " padded ", "a*", "a?c", "~", ">5", "two  gaps", "Éa", "Straße", "True"]
OTHER_WORDS = ["MILD", " Mild\t", "padded", "\xa0PADDED\n", "abc", "A*", "*", "two gaps", " TWO  GAPS"]
OTHER_WORDS += ["ÉA", "éa", "STRASSE", "1", "TRUE", "false", "o'brien", "6", "unheard of"]
CODES = ["0", "02", "1", "2.5", "-3", "7", "007", "10", "100"]
KINDS = {
    "two": ("classes", Logit(("=no", "O'yes"), "O'yes")),
    "cutoff": ("classes", Logit((1, 2), 1, cutoff=0.3)),
    "more": ("classes", Softmax(tuple(sorted(AWKWARD[:5])))),
    "numbers": ("numbers", Identity()),
    "survival": ("survival", ProportionalHazards(Baseline((1.0, 2.0, 5.0), (0.01, 0.4, 0.9), 6.0), 3.0, ())),
}
SEEDED = [f"{kind}-{seed}" for kind in KINDS for seed in range(2)]
FITTED = ["two", "more", "numbers", "survival", "without"]
FITTED += ["causes", "entries", "causes and entries"]
FITTED += [f"{task} of pairs" for task in ("two", "more", "counts", "without")]
FITTED += ["two in points", "survival in points"]
REAL = ["hmeq", "penguins", "automobile", "pbc"]


class Example(NamedTuple):
    card: Card
    rows: pd.DataFrame

    @property
    def model(self):
        return FittedModel.of_formula(formula_of(self.card.model), self.card.target, self.card.columns)

    @property
    def expected(self):
        formula, model = self.model.formula, self.model
        if not formula["classes"]:
            return (model.predict_risk if "horizon" in formula else model.predict)(self.rows)[:, None]
        shares = model.predict_proba(self.rows)
        return shares[:, model.classes_ == formula["positive"]] if "positive" in formula else shares

    @property
    def classes(self):
        return [str(each) for each in self.model.predict(self.rows)]

    @property
    def notes(self):
        """As `apply` gives them."""
        inputs = self.card.model.all_inputs
        ranges = {each.name: self.card.range_of(each) for each in inputs if each.kind != "level"}
        return row_notes(with_gaps_blank(self.rows, inputs), inputs, ranges, pd.DataFrame()).tolist()

    def with_model(self, **changes):
        return self._replace(card=replace(self.card, model=replace(self.card.model, **changes)))

    def with_only(self, term, rows):
        return self.with_model(inputs=term.inputs, terms=(term,))._replace(rows=rows)

    def records(self):
        """As Python's own values, with None for a gap."""
        return self.rows.astype(object).where(self.rows.notna(), None).to_numpy().tolist()

    def check(self, found):
        np.testing.assert_allclose(np.array(found, float), self.expected, rtol=0, atol=1e-9)


def seeded(name, n_rows=60):
    """An odd seed has terms so large that EXP would overflow, and 500 levels."""
    kind, seed = name.split("-")
    rng, is_extreme = np.random.default_rng([int(seed), *kind.encode()]), int(seed) % 2
    n_outputs, terms, rows = 5 if kind == "more" else 1, [], {}

    def add(cells, knots=(), levels=(), is_date=False, size=1):
        feature = [*AWKWARD, "select", "Ünï"][len(terms)]
        values = rng.normal(0, 0.5, (n_outputs, len(knots) + len(levels) + 2))
        values[:, :2] *= size
        kind = "date" if is_date else "number" if len(knots) else "level"
        terms.append(
            MainEffect(
                inputs=(Input(feature, kind, tuple(levels), gap_share=0.1),),
                knots=tuple(map(float, knots)),
                values=tuple(map(tuple, values[:, :-2].tolist())),
                gap=tuple(values[:, -1].tolist()),
                unseen=tuple(values[:, -2].tolist()),
                shares=(0.0,) * (values.shape[1] - 2),
                spread=1.0,
                absence=0.0,
            )
        )
        column = pd.Series(cells).take(rng.permutation(n_rows) % len(cells)).reset_index(drop=True)
        rows[feature] = column.where((rng.random(n_rows) > 0.1) & (column.index != 3))

    for scale, count in ((10.0 ** rng.integers(-12, 12), 10), (1, 1)):
        knots = np.sort(rng.normal(0, scale, count))
        add([*knots, *rng.normal(0, 2 * scale, 30), 0, 1e300, -1e300], knots)
    add(pd.array(range(-9, 12), "Int64"), [-7, -2, 0, 3, 10], size=3000 if is_extreme else 1)
    add([*WORDS, *OTHER_WORDS], levels=sorted(WORDS))
    add([0, 1, 2, 2.5, -3, 7, 10, 100, 1000, 0.5], levels=CODES)
    add(pd.array([True, False], "boolean"), levels=["0", "1"] if is_extreme else ["False", "True"])
    add(pd.array([0, 1, 2], "Int64"), levels=["False", "True"])
    many = [f"level number {place}" for place in range(500 if is_extreme else 0)]
    add([*many[::-37], "LEVEL NUMBER 499", "another"], levels=many)
    seconds = [*rng.integers(-2e9, 5e9, 30), 951782400, 951868800, 4107542400]  # and around leap days
    add(pd.to_datetime(seconds, unit="s"), np.sort(rng.uniform(-1e9, 4.5e9, 6)), is_date=True)
    (task, link), intercept = KINDS[kind], tuple(rng.normal(size=n_outputs).tolist())
    model = Model(task, tuple(term.input for term in terms), intercept, tuple(terms), link)
    card = Card(model, "</title>\n=y'", list(rows), 100, {}, {}, ["=1+1\n</p><b>"])
    return Example(card, pd.DataFrame(rows))


def fitted(name):
    """With stand-ins, codes or pairs, and rows with every number of gaps."""
    if "causes" in name or "entries" in name:
        return with_causes(name)
    first, of_pairs = name.split()[0], name.endswith("pairs")
    task, make = "two" if first == "without" else first, samples.paired if of_pairs else samples.correlated
    options = {"min_features": 4} if of_pairs else {"min_features": 5, "codes": {"d": [-9]}}
    if task == "counts":
        options |= {"link": "log", "monotonic_cst": {"c": 1}}
    model = samples.fitted(
        task, *make(600, task, gaps=0.1), points=20 if "points" in name else None, **options
    )
    assert len(model.model_.additive.pairs) == 2 * bool(of_pairs)
    model = model.without("b" if of_pairs else "a") if first == "without" else model
    rows = make(60, seed=1)[0].replace({"d": {0: -9, 1: -9}, "ward": {"west": "new"}})
    rows = rows.mask(np.random.default_rng(0).random(rows.shape) < np.linspace(0, 1, 60)[:, None])
    return Example(card_of(model.result_), rows[model.features_])


def with_causes(name):
    X, y = samples.with_causes(600, enters_late="entries" in name, gaps=0.1)
    with noticing(silent=True):
        model = ParetoSurvival(min_features=2, horizon=12).fit(
            X, y if "causes" in name else y.assign(event=y["event"] > 0)
        )
    card, rows = card_of(model.result_), samples.with_causes(40, seed=1, gaps=0.3)[0]
    rows["entry"] = np.where(np.arange(40) % 7, np.arange(40) / 3, np.nan)
    return Example(card, rows[[each.name for each in card.model.all_inputs]])


def real(name, folder):
    file = {"hmeq": "outcomes/hmeq.csv.gz", "penguins": "more/penguins.csv"}.get(name, f"outcomes/{name}.csv")
    with noticing(silent=True):
        X = read_table(folder / file)
        if name == "hmeq":
            model, y = ParetoClassifier(keep=["JOB"], cutoff=0.2), X.pop("BAD")
        elif name == "penguins":
            model, y = ParetoClassifier("linear", keep=["island"]), X.pop("species")
        elif name == "automobile":
            X = X.dropna(subset="price")
            model, y = ParetoRegressor(keep=["make"]), X.pop("price")
        else:
            model = ParetoSurvival(exclude=["id"], keep=["sex", "chol"])
            y = pd.DataFrame({"time": X.pop("time"), "event": X.pop("status") == 2})
        model.fit(X[::2], y[::2])
    rows = X[model.features_].head(400)
    # The first rows, and the first with each pattern of gaps and with each level
    kinds = [rows.isna(), *(own for _, own in rows.items() if own.dtype.kind == "O")]
    is_new = np.any([~each.duplicated() for each in kinds], axis=0)
    return Example(card_of(model.result_), rows[is_new | (np.arange(len(rows)) < 20)])
