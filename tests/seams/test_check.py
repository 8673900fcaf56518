"""A check of a table, and its kind of finding, added from outside the package."""

import numpy as np
import pandas as pd
import pytest

from featurefront import Notice, ParetoClassifier
from featurefront.audit import audit
from featurefront.findings.catalog import KINDS
from featurefront.findings.finding import Finding
from featurefront.findings.kind import Kind

AFTER_DISCHARGE = Kind(
    "set_aside",
    "Set aside {columns:list}, recorded after discharge.",
    "To use one, give {columns:--keep}.",
    ["--keep"],
)


def recorded_after_discharge(table):
    if names := [name for name in table.usable if name.startswith("post_")]:
        yield Finding("after_discharge", tuple(names))


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setitem(KINDS, "after_discharge", AFTER_DISCHARGE)
    monkeypatch.setattr(audit, "CHECKS", [*audit.CHECKS, recorded_after_discharge])
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    return pd.DataFrame({"marker": y + rng.normal(size=200), "post_bill": 2 * y + rng.normal(size=200)}), y


def test_its_finding_is_given_as_a_notice_and_acted_on(table):
    with pytest.warns(Notice) as warned:
        model = ParetoClassifier().fit(*table)
    (notice,) = (each.message for each in warned)
    assert str(notice) == (
        "Set aside 'post_bill', recorded after discharge. To use one, give --keep post_bill (in Python, "
        "keep=['post_bill'])."
    )
    assert notice.finding == Finding(
        "after_discharge", ("post_bill",), action="set_aside", remedy=("--keep",)
    )
    assert model.features_ == ["marker"]


def test_the_user_has_the_last_word(table):
    assert "post_bill" in ParetoClassifier(keep=["post_bill"]).fit(*table).features_
