"""What an independent writer writes, the package's own parsers read back."""

import csv
import io

import numpy as np
import pytest
from scipy import sparse
from sklearn.externals import _arff

from featurefront.findings.notices import noticing
from featurefront.reading import indexed, read_table

PIECES = [*"abé,,,;|\t\n\n\"'%\\# ", "\x01", "1", "NA", "?", ", "]


def drawn_table(rng):
    """Numbers with gaps, and text. Each text has its own start, so that no two are one level."""
    n_rows = rng.integers(3, 12)

    def numbers():
        values = rng.normal(size=n_rows) * 10.0 ** rng.integers(-8, 9)
        return [None if row and rng.random() < 0.2 else value for row, value in enumerate(values.tolist())]

    def texts():
        return [f"{start}{''.join(rng.choice(PIECES, rng.integers(8)))}z" for start in "cdefghijklm"[:n_rows]]

    makers = rng.permutation([numbers, texts, *rng.choice([numbers, texts], rng.integers(3))])
    return {f"name {place}": make() for place, make in enumerate(makers)}


def read_back(path, **options):
    with noticing(silent=True):
        table = read_table(path, **options)
    return table.astype(object).where(table.notna(), None).to_dict("list")


@pytest.mark.slow
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_delimited_text(save, monkeypatch, delimiter, quoting):
    for seed in range(40):
        columns, text = drawn_table(rng := np.random.default_rng(seed)), io.StringIO()
        ending = str(rng.choice(["\n", "\r\n"]))
        writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
        writer.writerows([list(columns), *zip(*columns.values(), strict=True)])
        monkeypatch.setattr(indexed, "FEWEST_LINES", seed % 2 * 5000)
        assert read_back(save(text.getvalue()), header=True) == columns, seed


@pytest.mark.slow
@pytest.mark.parametrize("is_sparse", [False, True])
def test_arff(save, is_sparse):
    for seed in range(60):
        columns = drawn_table(rng := np.random.default_rng(seed))
        if is_sparse:
            values = rng.normal(size=(5, len(columns))) * rng.integers(2, size=(5, len(columns)))
            values[-1] = 1  # the writer leaves out last rows of zeros
            columns, data = dict(zip(columns, values.T.tolist(), strict=True)), sparse.coo_array(values)
        else:
            data = list(zip(*columns.values(), strict=True))
        attributes = [
            (name, "REAL" if isinstance(cells[0], float) else "STRING" if seed % 2 else cells)
            for name, cells in columns.items()
        ]
        text = _arff.dumps({"relation": "r", "description": "it's", "attributes": attributes, "data": data})
        head, mark, rows = text.partition("@DATA\n")
        commented = rows.replace("\n", " % it's 5%, {2}\n") if seed % 3 else rows
        assert read_back(save(head + mark + commented)) == columns, seed


def test_a_percentage_with_an_endless_exponent(save):
    text = f"a,b\n1e{'9' * 5000}%,1e-{'9' * 5000}%\n2e2%,3%\n"
    assert read_back(save(text), header=True) == {"a": [np.inf, 2], "b": [0, 0.03]}
