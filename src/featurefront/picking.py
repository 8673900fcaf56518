"""Rules that choose one subset of a front."""

from typing import Any

import pandas as pd

from featurefront.messages import check_choice

RULES = ("auto", "best")


def check_rule(rule: object) -> None:
    check_choice("pick", rule, RULES)


def pick(front: pd.DataFrame) -> dict[str, Any]:
    """The lowest error; of equal errors the smallest subset, then the one with the most complete rows."""
    order = front.sort_values(["error", "n_features", "complete_rows"], ascending=[True, True, False])
    return order.head(1).to_dict("records")[0]
