"""The query in SQLite, DuckDB, and a PostgreSQL of the tests' own."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import psycopg
import pytest
from export.engines import queried
from export.examples import seeded

from featurefront import InputError
from featurefront.exporting.sql import render
from featurefront.model.links import Log, Softmax


def alone(place, cells):
    """One term of a made-up model."""
    example = seeded("numbers-0")
    term = example.card.model.terms[place]
    return example.with_only(term.with_inputs((replace(term.input, name="x"),)), pd.DataFrame({"x": cells}))


@pytest.mark.slow
def test_it_predicts_as_python_does(database, example):
    names, rows = queried(database, example, with_notes=True)
    model, columns = example.card.model, dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    outputs = [f"probability_{name}" for name in model.classes] if len(model.classes) > 2 else ["prediction"]
    others = {"predicted_class": example.classes} if model.cutoff else {}
    others |= {"points": example.model.predict_points(example.rows).tolist()} if model.per_point else {}
    assert names == [*outputs, *others, "note"]
    example.check([row[: len(outputs)] for row in rows])
    assert {name: columns[name] for name in names[len(outputs) :]} == others | {"note": example.notes}


def test_the_query_grows_no_faster_than_the_classes():
    def length(n_classes):
        example = alone(1, [])
        (term,) = example.card.model.terms
        wide = replace(
            term, **{name: getattr(term, name) * n_classes for name in ("values", "gap", "unseen")}
        )
        link = Softmax(tuple(range(n_classes)))
        return len(render(example.with_model(terms=(wide,), intercept=(0.0,) * n_classes, link=link).card))

    assert length(200) < 11 * length(20)


def test_a_log_link_cannot_overflow(database):
    example = seeded("numbers-1").with_model(link=Log())
    assert np.abs(example.card.model.scores(example.rows)).max() > 750
    np.testing.assert_allclose(queried(database, example)[1], example.expected, rtol=1e-9)


@pytest.mark.parametrize("place", [2, 4], ids=["number", "level"])
def test_a_decimal_column_is_read_by_its_value(database, place):
    example = alone(place, [1, 2, 2.5, 10, 100, 0, -3, None])
    example.check(queried(database, example, {"x": "NUMERIC(8, 3)"})[1])


def test_dates_may_have_any_precision_and_zone(database):
    dates = ["2001-02-03", "2001-02-03 04:05", "2001-02-03T04:05:06.75Z", "1999-12-31 23:00:00-03:30"]
    example = alone(
        8,
        [
            *dates,
            "2001-02-03 04:05:06 -08:00",
            "2000-02-29",
            "2001-02-03 04:05+01",
            "2001-02-03T04:05:06+0545",
        ],
    )
    example.check(queried(database, example)[1])


def test_text_that_is_no_iso_date_has_no_prediction(database):
    days = ["0000-00-00", "2001-02-29", "1900-02-29", "2001-04-31", "2001-13-01", "abcd-ef-gh", "03/02/2001"]
    times = [" 04:05 PM", " 04:05:06 PM", " 4:05", " 24:00", " 04:05:60", "+01:00", " 04:05:06.1.2", "x"]
    times += [" 04:05:06 EST", " 04:05+1", " 04:05+25:00", " 04:05:6"]
    cells = [*days, *(f"2001-02-03{time}" for time in times)]
    assert queried(database, alone(8, cells))[1] == [(None,)] * len(cells)


def test_a_declared_date_is_a_gap(database):
    example = alone(8, ["1900-01-01", "1900-01-01 00:00:00", "0000-00-00", "NA"])
    declared = example.card.model.with_gaps({"x": {"missing": ["1900-01-01", "0000-00-00"]}})
    example = example.with_only(declared.terms[0], example.rows)
    example.check(rows := queried(database, example)[1])
    assert len(set(rows)) == 1


def test_a_collation_does_not_merge_levels(database):
    example = alone(5, ["AA", "Aa", "aa"])
    (term,) = example.card.model.terms
    genotypes = replace(term.input, levels=("AA", "Aa", "aa"))
    term = replace(term, inputs=(genotypes,), values=((1.0, 2.0, 3.0),), shares=(0.0,) * 3)
    example = example.with_only(term, example.rows)
    kind = "TEXT" if isinstance(database, psycopg.Connection) else "TEXT COLLATE NOCASE"
    example.check(queried(database, example, {"x": kind})[1])


@pytest.mark.parametrize(
    "cells",
    [pd.array([True, False, None], "boolean"), [0, 1, 0.25, -3, 1e-7, 1e300, None]],
    ids=["bool", "float"],
)
def test_a_feature_of_0_and_1_takes_a_boolean_column(database, cells):
    example = alone(2, cells)
    term = replace(example.card.model.terms[0], knots=(0.0, 1.0), values=((-1.0, 2.0),), shares=(0.5, 0.5))
    example = example.with_only(term, example.rows)
    example.check(queried(database, example)[1])


def test_nan_is_a_gap_and_infinity_has_no_prediction(database):
    example = alone(2, [float("nan")])
    gap, infinite = queried(database, example, records=[[float("nan")], [float("inf")]])[1]
    example.check([gap])
    assert infinite == (None,)


@pytest.mark.parametrize("place", [2, 8], ids=["number", "date"])
def test_sqlite_does_not_take_a_word_for_zero(place):
    with closing(sqlite3.connect(":memory:")) as database:
        assert queried(database, alone(place, ["high", "1-2", "<5", "1,5"]))[1] == [(None,)] * 4


def test_sqlite_reads_numbers_that_were_imported_as_text():
    with closing(sqlite3.connect(":memory:")) as database:
        example = alone(2, ["1", "-2.5", "11"])
        example.check(queried(database, example)[1])


def test_an_absent_column_is_an_error():
    example = alone(3, ["Mild"])
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.Error, match="no such col"):
        queried(database, example._replace(rows=example.rows.add_prefix("other_")))


def test_no_event_by_the_horizon_is_no_risk(database):
    example = seeded("survival-0")
    example = example.with_model(link=replace(example.card.model.link, horizon=0.5))
    assert set(queried(database, example)[1]) == {(0,)}


def test_nul_is_refused():
    example = alone(3, [])
    (term,) = example.card.model.terms
    spoilt = replace(term.input, levels=("a\0b", *term.input.levels[1:]))
    card = example.with_only(term.with_inputs((spoilt,)), example.rows).card
    with pytest.raises(InputError, match="NUL"):
        render(card)
