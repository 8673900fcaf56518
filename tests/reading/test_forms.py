"""One table, saved and typed in many ways."""

import csv
import gzip
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurefront.reading import read_table

HEADER = "âge,°C,severity,outcome\n"
ROWS = "34,36.6,None,yes\n51,?,Mild,no\n45,38.25,Severe,no\n29,37.1,Mild,yes\n"
CLEAN = HEADER + ROWS
EXPECTED = pd.DataFrame(
    {
        "âge": [34, 51, 45, 29],
        "°C": [36.6, np.nan, 38.25, 37.1],
        "severity": ["None", "Mild", "Severe", "Mild"],
        "outcome": ["yes", "no", "no", "yes"],
    }
)


def each_line(form, text=CLEAN):
    return "".join(form.format(line, index) + "\n" for index, line in enumerate(text.splitlines()))


SILENT = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "runs of blanks": each_line("  {} ").replace(",", " \t ", 3).replace(",", "   "),
    "padding": CLEAN.replace(",", " , "),
    "quotes": each_line('"{}"').replace(",", '","'),
    "padded quotes": each_line(' "{}" ').replace(",", '" , "'),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "empty rows": "\n,,,\n" + CLEAN.replace("\n", "\n  \n,,,\n"),
    "empty margins": each_line(",{},,"),
    "comma after the header": HEADER.strip() + ",\n" + ROWS,
    "comma after each row": HEADER + each_line("{},", ROWS),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "gzip": gzip.compress(CLEAN.encode()),
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32")},
    "big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
}
NOTICED = {
    "cp1252": (CLEAN.encode("cp1252"), "read as Windows-1252"),
    "title": ("Clinic export\n\n" + CLEAN, "above the table (line 1): 'Clinic export'"),
    "padded title": ("Clinic export,,,\nPrinted:,2024-01-05,,\n" + CLEAN, "(lines 1, 2)"),
    "title with commas": ("Clinic, north wing, 2024\n" + CLEAN, "above the table"),
    "long title": ("a, b, c, d, e, f\n" + CLEAN, "above the table"),
    "title above semicolons": ("Clinic, 2024\n" + CLEAN.replace(",", ";"), "above the table"),
    "many comments": ("# a remark on the data\n" * 30 + CLEAN, "30 lines above"),
    "group names": ("Person,,Visit,\n" + CLEAN, "above the table"),
    "units": (HEADER + "years,deg,,\n" + ROWS, "below the header (line 2)"),
    "rule": (HEADER + "---,---,---,---\n" + ROWS, "below the header (line 2)"),
    "repeated header": (CLEAN.replace("45,", HEADER + "45,"), "repeating the header (line 4)"),
    "total": (CLEAN + "Total,111.95,,\n", "below the table (line 6)"),
    "footer": (CLEAN + "\nSource: the clinic, 2024\n(4 rows)\n", "below the table (lines 7, 8)"),
    "R": (HEADER + each_line('"{1}",{0}', ROWS), "one field short", "row numbers"),
    "pandas": ("," + HEADER + each_line("{1},{0}", ROWS), "row numbers"),
}


@pytest.mark.parametrize("form", SILENT)
def test_form_gives_the_clean_table(read, form):
    pd.testing.assert_frame_equal(read(SILENT[form]), EXPECTED, check_exact=True)


@pytest.mark.parametrize("form", NOTICED)
def test_what_surrounds_the_table_is_left_out_with_a_notice(read, form):
    pd.testing.assert_frame_equal(read(*NOTICED[form]), EXPECTED, check_exact=True)


@pytest.mark.parametrize("name", ["°C", "€", "年齢", "✅", "charset=cp1252"])
def test_utf_8_is_never_taken_for_another_encoding(read, name):
    assert list(read(f"{name},âge\n1,2\n")) == [name, "âge"]


@pytest.mark.parametrize(("encoding", "notices"), [("utf-8", []), ("cp1252", ["Windows-1252"])])
def test_symbols_do_not_confuse_the_encoding(read, encoding, notices):
    table = read("name,temp °C,price\nJosé,1,€3\nZoë,2,€4\n".encode(encoding), *notices)
    assert table.to_dict("list") == {"name": ["José", "Zoë"], "temp °C": [1, 2], "price": [3, 4]}


def test_encoding_and_delimiter_can_be_named(read):
    table = read("вес~рост\n1~2\n".encode("cp1251"), encoding="cp1251", delimiter="~")
    assert table.to_dict("list") == {"вес": [1], "рост": [2]}


def test_quoted_fields_keep_delimiters_quotes_and_line_breaks(read):
    table = read('"body\nmass",note\n1,"a, b"\n2,"say ""hi"""\n3,"two\nlines"\n4,5" nail\n')
    assert table.to_dict("list") == {
        "body mass": [1, 2, 3, 4],
        "note": ["a, b", 'say "hi"', "two\nlines", '5" nail'],
    }


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("1,5;2,5\n3,5;4,5\n", [1.5, 2.5]),
        ("Bed 1\t2\t3\nBed 2\t4\t5\n", ["Bed 1", 2, 3]),
        ("Roe, Sam;1\nLo, Kim;2\n", ["Roe, Sam", 1]),
        ("a;b,1,2\nc;d,3,4\n", ["a;b", 1, 2]),
        ("2024-01-05 12:30,1\n2024-01-06 12:45,2\n", ["2024-01-05 12:30", 1]),
        ('18.0  8  307.5\t"ford t"\n15.0  6  350.5\t"vw up"\n', [18, 8, 307.5, "ford t"]),
        ("Sam Roe,north wing\nKim Lo,south wing\n", ["Sam Roe", "north wing"]),
    ],
)
def test_delimiter_is_told_from_characters_inside_cells(read, text, row):
    assert read(text, header=False).iloc[0].tolist() == row


@pytest.mark.slow
@given(
    numbers=st.lists(st.floats(allow_nan=False), min_size=3, max_size=20),
    dialect=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_pandas_writes_is_read_back_exactly(numbers, dialect, quoting):
    frame = pd.DataFrame({"x": [0.5, 1e9 + 1e-6, *numbers], "label": 'a, "b"; c'})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        frame.to_csv(path, sep=dialect[0], decimal=dialect[1], quoting=quoting, index=False)
        pd.testing.assert_frame_equal(read_table(path), frame, check_exact=True)
