import numpy as np
import pytest

from featurefront.messages import InputError
from featurefront.reading import ReadOptions, load_table

MEASURES = [f"{index}.5" for index in range(20)]


@pytest.fixture
def column(read):
    """The values read from these cells, with None for a gap."""

    def column(cells, *notices, delimiter=",", **options):
        text = f"x{delimiter}y\n" + "".join(f'"{cell}"{delimiter}1\n' for cell in cells)
        values = read(text, *notices, **options)["x"]
        return values.astype(object).where(values.notna(), None).tolist()

    return column


@pytest.mark.parametrize("gap", ["?", "", "NA", "n/a", "NaN", "NAN", "NULL", "#DIV/0!", "#NAME?", " ? "])
def test_default_gaps(column, gap):
    assert column(["1.5", gap, "2"]) == [1.5, None, 2]
    assert column(["a", gap, "b"]) == ["a", None, "b"]


def test_declared_gaps_match_numbers_by_value_and_words_in_any_case(save):
    path = save("a,b,c\n-999.0,Unknown,0\n-999,x,1\n0,-999,?\n")
    table = load_table(path, ReadOptions(missing={"*": [-999, "unknown"], "last": [0]}))
    assert table.gap_spellings == {
        "a": {"-999.0": 1, "-999": 1},
        "b": {"Unknown": 1, "-999": 1},
        "c": {"0": 1, "?": 1},
    }
    assert table.frame.isna().sum().tolist() == [2, 2, 2]


def test_a_default_can_be_switched_off_for_one_column(read):
    table = read("region,ion,n\nNA,NA,1\nEU,K,2\n", not_missing={"region": ["NA"]})
    assert table["region"].tolist() == ["NA", "EU"]
    assert table["ion"].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (".7", 0.7),
        ("-.4", -0.4),
        ("1E3", 1000),
        ("+1", 1),
        ("\N{MINUS SIGN}2.5", -2.5),
        ("1,234.5", 1234.5),
        ("1,234", 1234),
        ("12,34,567", 1234567),
        ("1\N{NO-BREAK SPACE}234", 1234),
        ("1'234.5", 1234.5),
        ("-$1,200.00", -1200),
        ("3.50 €", 3.5),
        ("(3.5)", -3.5),
        ("3.5-", -3.5),
        ("\uff11\uff0e\uff15", 1.5),
        ("-inf", -np.inf),
        ("1000000000.0000001", 1000000000.0000001),
    ],
)
def test_number_spellings(column, cell, value):
    assert column(["0.25", cell]) == [0.25, value]


def test_decimal_commas_make_points_separate_thousands(column, read):
    assert column(["0,25", "1.234", "1.234,5"], delimiter=";") == [0.25, 1234, 1234.5]
    assert read("a;b\n1.234;0,5\n")["a"].tolist() == [1234]


@pytest.mark.parametrize(("cell", "delimiter"), [("1.234", ";"), ("1,234", ";"), ("1,234", ",")])
def test_ambiguous_number_is_refused_until_the_mark_is_named(column, cell, delimiter):
    with pytest.raises(InputError, match=f"Line 3, column 'x': '{cell}' may be .*--decimal"):
        column(["7", cell], delimiter=delimiter)
    assert column(["7", cell], delimiter=delimiter, decimal=cell[1]) == [7, 1.234]
    assert column(["7", cell], delimiter=delimiter, decimal=",."[cell[1] == ","]) == [7, 1234]


def test_a_point_between_commas_is_a_decimal_mark(column, read):
    assert column(["7", "1.234"]) == [7, 1.234]
    with pytest.raises(InputError, match=r"'1\.234' may be"):
        read('a,b\n1.234,"1,2"\n2.345,"1,3"\n')


def test_mixed_decimal_marks(column):
    assert column(["0.5", "1,5"], "both decimal points and decimal commas") == [0.5, 1.5]
    with pytest.raises(InputError, match=r"'1\.234' may be"):
        column(["0.5", "1,5", "1.234"])


def test_percent_sign_on_some_numbers_only(column):
    assert column(["40", "35%", "7%"], "sign was ignored") == [40, 35, 7]
    assert column(["0.4", "35%", "7%"], "divided by 100") == [0.4, 0.35, 0.07]
    assert column(["0", "1.1%", "?"]) == [0, 0.011, None]


@pytest.mark.parametrize("stray", ["1.99.", "~0.01", "a", "None", ".", "-", "1_0"])
def test_stray_among_numbers_is_a_gap_with_a_notice(column, stray):
    values = column([*MEASURES, stray], f"{stray!r} (first on line 22). Those were read as gaps")
    assert values == [*map(float, MEASURES), None]


def test_many_values_below_a_limit_leave_the_column_numeric(column):
    assert column(["<0.01"] * 5 + ["0.5", "0.7"], "the limit itself") == [0.01] * 5 + [0.5, 0.7]


def test_slip_among_codes_is_a_gap(column):
    assert column([*"0101010101", "o"], "read as gaps")[-2:] == [1, None]


@pytest.mark.parametrize("cells", [[*"234" * 5, "many", "many"], [*"12", "A", "B"]])
def test_codes_beside_words_are_levels(column, cells):
    assert column(cells, "It was read as levels") == cells


def test_none_among_words_is_a_level(column):
    assert column(["None", "Mild", "-"]) == ["None", "Mild", "-"]


def test_case_and_spacing_make_no_new_level(column):
    assert column(["Not sure", "not  sure", " Not sure", "no"], "one level") == ["Not sure"] * 3 + ["no"]


def test_genotypes_keep_their_case(column):
    assert column(["AA", "Aa", "aa"]) == ["AA", "Aa", "aa"]


def test_long_identifiers_stay_distinct(column):
    cells = ["12345678901234567890", "12345678901234567891"]
    assert column(cells) == cells


def test_categorical_columns(read):
    table = read("a,b,c\n1,1.5,7\n1.0,<1,8\n?,1.5,9\n2,2.5,9\n", categorical=["a", 2])
    assert table["a"].cat.categories.tolist() == [1, 2]
    assert table["a"].cat.codes.tolist() == [0, 0, -1, 1]
    assert table["b"].cat.categories.tolist() == ["1.5", "2.5", "<1"]
    assert table["c"].dtype == np.int64


@pytest.mark.parametrize("cells", [["250.1", "250.10"], ["008", "8"]])
def test_categorical_codes_of_one_value_stay_distinct(column, cells):
    assert column(cells, categorical="x") == cells


@pytest.mark.parametrize("gap", ["9,999", 9.999])
def test_declared_gap_in_a_column_with_decimal_commas(column, gap):
    assert column(["1,5", "9,999", "9999"], delimiter=";", missing=[gap]) == [1.5, None, 9999]


def test_cells_that_contradict_the_given_mark_get_a_notice(column):
    assert column(["2.5", "1.234"], "such as '2.5'", decimal=",") == [2.5, 1234]


def test_a_text_column_does_not_settle_the_decimal_mark(read):
    with pytest.raises(InputError, match=r"'1\.234' may be"):
        read("price;version\n1.234;1.2\n7;old\n8;new\n9;beta\n")


def test_many_different_strays_never_make_levels_silently(column):
    cells = MEASURES * 3 + [f"{weight} kg" for weight in range(30)]
    assert column(cells, "30 other cells") == cells


@pytest.mark.parametrize("typed", ["no.", "\uff4e\uff4f"])
def test_a_final_period_or_wide_letters_make_no_new_level(column, typed):
    assert column(["no", typed, "no", "yes"], "one level") == ["no", "no", "no", "yes"]
