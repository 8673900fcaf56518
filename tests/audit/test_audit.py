"""The audit's decisions, and the findings that they follow from."""

import numpy as np
import pandas as pd
import pytest

from featurefront.audit.audit import Subject, audit
from featurefront.audit.profiles import Profile
from featurefront.targets.classes import Classes
from featurefront.targets.numbers import Numbers

N = 120
pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def measured():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(N, 2)), columns=["a", "b"])


def untidy():
    ticks = [1, None, None] * 40
    return measured().assign(id=range(N), seen=range(N), fever=ticks, cough=ticks[::-1], site="A")


def codes(frame, target=None, **said):
    return [finding.code for finding in audit(Subject(frame, target, **said)).findings]


def test_decisions_follow_from_findings():
    frame = untidy()
    found = audit(Subject(frame, excluded=["cough"], forced=["seen"]))
    assert [(each.code, each.columns, each.action) for each in found.findings[:3]] == [
        ("tick_boxes", ("fever",), "read_as"),
        ("identifier", ("id",), "set_aside"),
        ("constant_column", ("site",), "set_aside"),
    ]
    assert found.set_aside == {"id": "identifier", "site": "constant"}
    assert found.tick_boxes == {"fever": 0, "cough": 0}
    assert not found.frame.isna().any(axis=None)
    assert frame.equals(untidy())


def test_tick_boxes_that_are_given_are_not_sought():
    assert audit(Subject(untidy(), tick_boxes={})).tick_boxes == {}


def test_the_table_is_profiled_once(monkeypatch):
    shapes, of = [], Profile.of
    monkeypatch.setattr(Profile, "of", lambda frame: shapes.append(frame.shape) or of(frame))
    audit(Subject(untidy(), Classes.read(np.arange(N) % 2, N), is_scaled=True))
    assert shapes == [(N, 7)]


def test_copies_are_grouped_only_where_the_splits_are_ours():
    frame, target = pd.concat([measured()[:60]] * 2), Classes.read(np.arange(N) % 2, N)
    assert audit(Subject(frame, target)).groups.tolist() == [*range(60)] * 2
    assert audit(Subject(frame, target, can_keep_together=lambda groups: False)).groups is None
    assert codes(frame, target, can_keep_together=lambda groups: False) == ["repeats_across_splits"]
    assert codes(frame, target, has_groups=True) == []


@pytest.mark.parametrize(
    ("kind", "y", "scoring", "expected"),
    [
        (Classes, [0] * 110 + [1] * 10, "accuracy", ["rare_class"]),
        (Classes, [0] * 110 + [1] * 10, "balanced_accuracy", []),
        (Classes, [*range(40)] * 3, "accuracy", ["numbers_as_classes"]),
        (Classes, pd.Categorical([*range(40)] * 3), "accuracy", []),
        (Numbers, [*range(119), 1e7], "reference", ["wild_target"]),
        (Numbers, [*range(119), 1e7], "r2", []),
    ],
)
def test_the_target_is_judged_with_the_scoring(kind, y, scoring, expected):
    assert codes(measured(), kind.read(y, N), search_scoring=scoring) == expected


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *[(name, "repeated identifier") for name in ("mouse", "patient_code", "pt code", "claim no")],
        *[(name, None) for name in ("code", "claim code", "pt")],
    ],
)
def test_a_code_that_repeats_names_people_or_is_a_category(name, reason):
    frame = measured().assign(**{name: np.arange(N) % 30})
    assert audit(Subject(frame)).set_aside.get(name) == reason


@pytest.mark.parametrize(
    ("word", "expected"), [("#DIV/0!", ["disguised_gap"]), ("Refused", ["disguised_gap"]), ("None", [])]
)
def test_gap_words_among_levels(word, expected):
    assert codes(pd.DataFrame({"pain": ["mild", "severe", word] * 40})) == expected
