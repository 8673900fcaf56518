"""A pick rule from outside the package, which is not changed for it."""

from dataclasses import replace

import pytest

from featurefront import InputError, ParetoSelector, load_result
from featurefront.picking import rules

import samples

X, y = samples.planted(60, 4)


def test_a_rule_is_one_entry_and_an_unknown_one_is_an_error(tmp_path, monkeypatch):
    selector = ParetoSelector(pick="best", random_state=0).fit(X, y)
    with pytest.raises(InputError, match="pick must be one of"):
        rules.choose(replace(selector.result_), "least")
    least = rules.Rule("the first row", lambda front, _: (front.to_dict("records")[0], "It is first."))
    monkeypatch.setitem(rules.RULES, "least", least)
    selector.choose("least").save(tmp_path)
    assert load_result(tmp_path).picked["features"] == selector.front_["features"][0]
    assert "was the first row" in (tmp_path / "report.html").read_text()
