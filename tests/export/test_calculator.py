"""The calculator in headless Chromium."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from export.engines import FILL, calculated, entries
from export.examples import AWKWARD, FITTED, seeded
from report.test_browser import texts


def test_it_predicts_as_python_does(opened, example):
    days = {name: column.dt.normalize() for name, column in example.rows.select_dtypes("datetime").items()}
    example = example._replace(rows=example.rows.assign(**days))
    outputs, verdicts = calculated(opened(example.card), example)
    example.check(outputs)
    if example.card.model.classes:
        assert [verdict.partition(": ")[2] for verdict in verdicts] == example.classes


def test_a_time_of_day_is_universal_time(opened):
    example = seeded("numbers-0")
    term = replace(example.card.model.terms[-1], knots=tuple(86400.0 * place for place in range(6)))
    example = example.with_only(term, example.rows[:1].assign(select="1970-01-02T03:04:05"))
    example.check([json.loads(opened(example.card).execute_script(FILL, [["1970-01-02T03:04:05"]])[0][0])])


def test_it_answers_only_when_each_field_is_given_and_fits_a_phone(opened):
    example = seeded("two-0")
    page = opened(example.card, width=340)
    assert texts(page, "#prediction, #verdict") == ["", "9 values still to give."]
    for box in page.find_elements("css selector", ".gap input")[1:]:
        page.execute_script("arguments[0].scrollIntoView({block: 'center'})", box)
        box.click()
    field = page.find_element("id", "field-0")
    for wrong in ("12 mg", "1,250", "0x10", "1e999"):
        field.clear()
        field.send_keys(wrong)
        assert texts(page, "#prediction, #verdict") == ["", "Correct the marked value."]
    field.clear()
    field.send_keys("2,5e20")
    example = example._replace(rows=example.rows[3:4].assign(**{AWKWARD[0]: 2.5e20}))
    assert texts(page, "#prediction") == [f"{example.expected[0, 0]:.1%}"]
    assert texts(page, ".note")[0].startswith("Outside the range")
    adds = example.model.contributions(example.rows).to_numpy()[0, 1:]
    np.testing.assert_allclose(list(map(float, texts(page, ".adds"))), adds, rtol=0.05)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 340
    assert (
        page.execute_script("return document.getElementById('answer').getBoundingClientRect().bottom") < 641
    )


def test_names_stay_text(opened):
    page = opened(seeded("more-0").card)
    page.execute_script(FILL, [[None] * 9])
    shown = [name if name.isprintable() else repr(name) for name in AWKWARD]
    assert texts(page, ".name")[:8] == shown
    assert set(shown) <= set(texts(page, "#field-3 option"))
    assert any(item.startswith("</script><!--") for item in texts(page, "#classes li"))
    assert not texts(page, "main :is(r, script, p b)")


@pytest.mark.parametrize("name", FITTED)
def test_its_range_is_that_of_python(opened, example_named, name):
    page, expected = opened((example := example_named(name)).card), example.model.predict_range(example.rows)
    script = FILL.replace(
        "[prediction.dataset.values, verdict.textContent]",
        "[document.querySelector('#range').dataset.values, document.querySelector('#needed').textContent]",
    )
    columns = [entries(each, example.rows[each.name]) for each in example.card.model.all_inputs]
    found = page.execute_script(script, list(zip(*columns, strict=True)))
    for (values, needed), (low, high, most_needed) in zip(
        found, expected.iloc[:, :3].to_numpy(), strict=True
    ):
        assert needed == ("" if pd.isna(most_needed) else f"Most needed: {most_needed}.")
        assert json.loads(values) == pytest.approx([low, high], abs=1e-9) if values else low == high


def test_the_range_narrows_as_the_form_is_filled_in(opened, example_named):
    page, widths = opened(example_named("numbers").card), []
    for field in page.find_elements("css selector", "input.value")[:3]:
        widths.append(np.ptp(json.loads(page.find_element("id", "range").get_attribute("data-values"))))
        field.send_keys("0.5")
    assert widths[0] > 1.5 * widths[1] > 1.5 * widths[2]
    assert page.find_element("id", "prediction").text == ""
