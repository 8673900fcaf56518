import gzip

import pytest

from featurefront.messages import InputError
from featurefront.reading import read_table
from featurefront.tables import limits

TABLE = "age,class\n1,a\n2,b\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\ufeff \n,,\n", "is empty"),
        ("age,class\n", "header on line 1 but no rows"),
        ('age,"class\n1,2\n3,4\n', "line 1 opens a quote"),
        (bytes(range(256)), "not text.*--encoding"),
        (TABLE.encode("utf-16-le"), "not text.*utf-16-le"),
        (TABLE + "3,c\0\n", "Line 4 of .* holds a NUL"),
        (b"PK\x03\x04...", "Excel workbook"),
        ('[{"age": 1, "class": "a"}]', "JSON"),
        (gzip.compress(TABLE.encode())[:-9], "damaged gzip"),
    ],
    ids=range(10),
)
def test_unusable_file(save, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content))


def test_unusable_path(save, tmp_path):
    save(TABLE)
    with pytest.raises(InputError, match=r"no file .* Did you mean 'table\.csv'"):
        read_table(tmp_path / "tabel.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": 0}, "header must be True, False or None"),
        ({"delimiter": "::"}, "delimiter must be one character"),
        ({"decimal": ";"}, "decimal must be one of"),
        ({"encoding": "klingon"}, "cannot be read as 'klingon'"),
        ({"encoding": "ascii"}, "cannot be read as 'ascii'"),
        ({"missing": {"agee": [0]}}, "Did you mean 'age'"),
        ({"categorical": [3]}, "no column 3"),
    ],
)
def test_unusable_option(save, options, message):
    with pytest.raises(InputError, match=message):
        read_table(save(TABLE + "3,é\n"), **options)


def test_too_many_columns(save):
    with pytest.raises(InputError, match="100,001 columns; the limit is 100,000"):
        read_table(save("1," * 100_000 + "1\n"))


@pytest.mark.parametrize("rows", [11, 2000])
def test_too_many_rows(save, monkeypatch, rows):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    assert len(read_table(save("a,b\n" + "1,2\n" * 10 + "\n" * 2000))) == 10
    with pytest.raises(InputError, match="more than 10 rows"):
        read_table(save("a,b\n" + "1,2\n" * rows))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("memory", [10_000, 50_000])
def test_too_little_memory(save, monkeypatch, pack, memory):
    monkeypatch.setattr(limits, "memory_size", lambda: memory)
    with pytest.raises(InputError, match="GB of memory"):
        read_table(save(pack(b"1,2\n" * 1000)))
