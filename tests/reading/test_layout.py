import numpy as np
import pytest

from featurefront.messages import InputError
from featurefront.reading import find_column

MEASURES = "0.5,0.1,0.7\n0.2,0.9,0.3\n0.8,0.4,0.6\n0.3,0.2,0.9\n"
COLOURS = "red,small,yes\nblue,large,no\nred,large,no\nblue,small,yes\nred,small,no\n"


@pytest.mark.parametrize("header", ["2019,2020,2021", "0,1,2", "400.5,402.1,407.9", "id,2019,2020"])
def test_numbers_can_be_names(read, header):
    table = read(f"{header}\n{MEASURES}", "was taken for column names. If that is wrong, use --no-header")
    assert list(table) == header.split(",")
    assert len(table) == 4


@pytest.mark.parametrize(
    "text",
    [MEASURES, COLOURS, "1,2,3\n4,5,6\n7,8,9\n", "?,?,?\n" + MEASURES, "0.1,,\n" + MEASURES, "1,2,3\n"],
)
def test_first_row_of_data_is_kept(read, text):
    table = read(text)
    assert list(table) == ["1", "2", "3"]
    assert len(table) == text.count("\n")


def test_a_stray_in_the_first_row_is_no_header(read):
    assert len(read("<0.01,0.3,0.2\n" + MEASURES, "1 cell beyond a limit")) == 5


def test_header_above_words(read):
    assert list(read("colour,size,bought\n" + COLOURS)) == ["colour", "size", "bought"]


def test_without_evidence_the_assumption_is_stated_and_can_be_overruled(read):
    text = "Ann,Oslo\nBob,Rome\nCy,Lima\n"
    assert list(read(text, "Line 1 ('Ann', 'Oslo') was taken for column names")) == ["Ann", "Oslo"]
    assert read(text, header=False)["1"].tolist() == ["Ann", "Bob", "Cy"]
    assert list(read(MEASURES, header=True)) == ["0.5", "0.1", "0.7"]


def test_title_above_a_table_without_header(read):
    assert read("Some measures\n" + MEASURES, "above the table").shape == (4, 3)


def test_title_above_years(read):
    table = read("Rates, by year\n2019,2020,2021\n" + MEASURES, "above the table", "for column names")
    assert list(table) == ["2019", "2020", "2021"]


@pytest.mark.parametrize("header", ["# a b c", "# a,b,c"])
def test_header_written_as_a_comment(read, header):
    assert list(read(f"{header}\n{MEASURES.replace(',', header[3])}")) == ["a", "b", "c"]


def test_names_become_unique(read):
    table = read("a,a,,a_2,3\n1,2,3,4,5\n", "'a_3', '3_2'", header=True)
    assert list(table) == ["a", "a_3", "3_2", "a_2", "3"]


def test_row_labels_that_are_words_are_kept(read):
    table = read("x y\nann 1 2\nbob 3 4\n", "one field short", "were named '1'")
    assert table.to_dict("list") == {"1": ["ann", "bob"], "x": [1, 3], "y": [2, 4]}


def test_a_named_empty_column_is_kept(read):
    table = read("a,b,c\n1,2,\n3,4,\n")
    assert table["c"].dtype == float
    assert table["c"].isna().all()


@pytest.mark.parametrize("last", ["average,5,6", "good,,"])
def test_a_last_row_like_the_others_is_no_footer(read, last):
    assert len(read(f"grade,x,y\naverage,1,2\ngood,3,4\n{last}\n")) == 3


def test_an_empty_line_in_a_single_column_is_skipped(read):
    assert read("weight\n1.5\n\n2.5\n", "Only one column")["weight"].tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("7,8", "has 2 fields where the table has 3"),
        ("7,,8,9", "has 4 fields where the table has 3"),
        ('7,"8,9', "opens a quote that is never closed"),
    ],
)
@pytest.mark.parametrize("position", [1, 2, 4])
def test_bad_line_is_named_or_skipped(read, line, fault, position):
    lines = ["a,b,c", "1,2,3", "4,5,6", '1,"5",9']
    text = "\n".join([*lines[:position], line, *lines[position:]])
    with pytest.raises(InputError, match=f"Line {position + 1} {fault}.*--skip-bad-lines"):
        read(text)
    table = read(text, f"(line {position + 1})", skip_bad_lines=True)
    assert table.to_numpy().tolist() == [[1, 2, 3], [4, 5, 6], [1, 5, 9]]


def test_two_stray_quotes_do_not_swallow_the_rows_between(read):
    with pytest.raises(InputError, match=r"Line 3 opens a quote.*line 5"):
        read('a,b,c\n1,x,2\n3,",4\n5,y,6\n7,",8\n')


def test_long_line_far_down_is_found(read):
    with pytest.raises(InputError, match="Line 502 has 5 fields"):
        read("a,b\n" + "1,2\n" * 500 + "1,2,,,3\n")


@pytest.mark.parametrize("header", ["a,b,c,d", "a,b"])
def test_header_that_fits_no_row_is_refused(read, header):
    with pytest.raises(InputError, match=r"Line 2 has 3 fields.*Correct the header"):
        read(f"{header}\n{MEASURES}")


def test_unquoted_decimal_commas_are_not_taken_for_row_labels(read):
    with pytest.raises(InputError, match="Line 2 has 3 fields where the table has 2"):
        read("age,weight\n34,70,5\n51,82,1\n29,64,9\n")


@pytest.mark.slow
def test_wide_table(read):
    values = np.arange(9000).reshape(3, 3000) % 7
    lines = [[f"g{index}" for index in range(3000)], *values.astype(str)]
    assert (read("\n".join(map(",".join, lines))).to_numpy() == values).all()


@pytest.mark.parametrize(
    ("reference", "found"),
    [("age", "age"), (" age ", "age"), ("1", "1"), (2, "last"), ("first", "age"), ("last", "last")],
)
def test_a_name_wins_over_a_position(reference, found):
    assert find_column(["age", "last", "1"], reference) == found


@pytest.mark.parametrize(
    ("reference", "message"),
    [("Agee", "Did you mean 'age'"), (0, "2 columns, counted from 1"), ("3", "no column 3"), (-1, "from 1")],
)
def test_unknown_column(reference, message):
    with pytest.raises(InputError, match=message):
        find_column(["age", "class"], reference)


def test_a_hash_can_name_a_column(read):
    assert read("#,x,y\n1,2,3\n2,4,5\n").to_dict("list") == {"#": [1, 2], "x": [2, 4], "y": [3, 5]}


def test_first_row_with_unusual_gaps_is_no_row_of_units(read):
    table = read("x,y,class\nabsent,absent,a\n1,2,a\n3,4,b\n", missing="absent")
    assert table.isna().sum().tolist() == [1, 1, 0]


def test_unknown_delimiter_gets_a_notice(read):
    assert list(read("a:b\n1:2\n", "--delimiter", header=True)) == ["a:b"]
