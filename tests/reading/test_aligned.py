import pandas as pd
import pytest

from featurefront.messages import InputError

TABLE = pd.DataFrame(
    {
        "age": [39, 23, 47, 24, 128, 38] * 3,
        "school": ["10-14 years", "under 10 years", "15+ years"] * 6,
        "net income": [25.1, 130.1, None, 19.7, 38.7, 33.0] * 3,
    }
)
LEFT = "\n".join(f"{a:<6}{b:<18}{c}" for a, b, c in [list(TABLE), *TABLE.to_numpy(object, na_value="")])


@pytest.mark.parametrize("text", [TABLE.to_string(index=False, na_rep="", col_space=12), LEFT])
def test_fixed_width_cells_may_be_blank_or_hold_blanks(read, text):
    pd.testing.assert_frame_equal(read(text, "fixed-width"), TABLE)
    pd.testing.assert_frame_equal(read(f"The survey of 2024\n\n{text}", "fixed-width", "above"), TABLE)


def test_uneven_lines_that_are_not_aligned_are_refused_with_both_readings(read):
    with pytest.raises(InputError, match=r"--skip-bad-lines.*fixed-width"):
        read("a b c\n" + "1 2 3\n" * 6 + "1 2\n" + "1 2 3\n" * 6)
