"""The calculator in headless Chromium."""

import base64
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from export.engines import FILL, calculated, entries
from export.examples import AWKWARD, FITTED, seeded
from report.test_browser import texts

from featurefront import assess
from featurefront.exporting.card import card_of

import samples


def test_it_predicts_as_python_does(opened, example):
    days = {name: column.dt.normalize() for name, column in example.rows.select_dtypes("datetime").items()}
    example = example._replace(
        rows=example.rows.assign(**days).dropna(how="all", subset=example.card.model.features)
    )
    outputs, verdicts = calculated(opened(example.card), example)
    example.check(outputs)
    if example.card.model.positive is not None and not example.card.model.cutoff:
        assert not any(verdicts)
    elif example.card.model.classes:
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
    assert texts(page, "#prediction, #doubts") == [
        "",
        f"Far outside the model's data: {AWKWARD[0]}. Correct or confirm it.",
    ]
    page.execute_script("document.querySelector('.confirm input').click()")
    assert texts(page, "#prediction, #doubts") == [
        f"{example.expected[0, 0]:.1%}",
        f"Unlike the model's data: {AWKWARD[0]}.",
    ]
    adds = example.model.contributions(example.rows).to_numpy()[0, 1:]
    np.testing.assert_allclose(list(map(float, texts(page, ".adds"))), adds, rtol=0.05)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 340
    assert (
        page.execute_script("return document.getElementById('answer').getBoundingClientRect().bottom") < 641
    )
    field.send_keys("0")  # another value, which has not been confirmed
    assert texts(page, "#prediction") == [""]


def test_a_slip_or_another_unit_is_withheld_two_values_are_a_choice_and_no_value_gives_the_base_rate(opened):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.uniform(26, 78, 900), "glucose": rng.uniform(3.5, 15, 900)})
    X["dose"] = rng.choice([0.5, 1.5], 900)
    y = X["age"] / 15 + X["glucose"] / 3 + 2 * X["dose"] + rng.logistic(size=900) > 10
    page = opened(card_of(samples.fitted("two", X, y, min_features=3, labels={"age": "Age"}).result_))

    def answer(*cells):
        page.execute_script(FILL.replace("box.checked = true", "0"), [cells])
        return texts(page, "#prediction, #verdict, #doubts")

    assert texts(page, "#field-2 option")[1:] == ["0.5", "1.5"]
    assert answer("-61", "5", "0.5")[::2] == ["", "Far outside the model's data: Age. Correct or confirm it."]
    assert answer("61", "90", "0.5")[0] == ""
    shown, verdict, doubts = answer("85", "5", "1.5")
    assert (shown[-1], verdict, doubts) == ("%", "", "Unlike the model's data: Age.")
    assert answer(None, None, None)[:2] == [
        f"{y.mean():.1%}",
        "Nothing is recorded, so this is only the base rate of the model's data.",
    ]


def test_a_numbers_margin_holds_nine_cases_in_ten_at_either_end(opened):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.uniform(0, 2, 4000)})
    model = samples.fitted("numbers", X, y := np.exp(X["x"] + 0.3 * rng.normal(size=4000)))
    page = opened(card_of(model.complete_result(estimate=assess(model, X, y))))
    for x in (0.3, 1.7):
        page.execute_script(FILL, [[str(x)]])
        ends = re.findall(r"\d+\.\d+|\d+", texts(page, "#margin")[0])
        np.testing.assert_allclose([*map(float, ends)], np.exp(x + 0.3 * 1.645 * np.array([-1, 1])), rtol=0.1)


def test_a_score_shows_its_total_and_prints_as_one_page(opened, example_named):
    page = opened((example := example_named("survival in points")).card)
    calculated(page, example._replace(rows=example.rows[:1]))
    assert texts(page, "#sum") == [f"Total: {example.model.predict_points(example.rows[:1])[0]} points."]
    assert len(re.findall(rb"/Type /Page\b", base64.b64decode(page.print_page()))) == 1


def test_names_stay_text(opened):
    page = opened(seeded("more-0").card)
    page.execute_script(FILL, [["1", *[None] * 8]])
    shown = [name if name.isprintable() else repr(name) for name in AWKWARD]
    assert texts(page, ".name")[:8] == shown
    assert set(shown) <= set(texts(page, "#field-3 option"))
    assert any(item.startswith("</script><!--") for item in texts(page, "#classes li"))
    assert not texts(page, "main :is(r, script, p b)")


@pytest.mark.parametrize("name", [name for name in FITTED if "points" not in name])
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
