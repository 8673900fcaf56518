"""Arguments that pandas would pair with a table's rows otherwise than their positions do."""

from typing import Any

import pandas as pd

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify


def report_other_order(X: Any, **of_rows: Any) -> None:
    if not isinstance(X, pd.DataFrame):
        return
    for name, values in of_rows.items():
        if not isinstance(values, pd.Series | pd.DataFrame) or len(values) != len(X):
            continue
        own = values.index
        differs = own.nlevels == X.index.nlevels and not own.equals(X.index)
        if differs and own.isin(X.index).all() and X.index.isin(own).all():
            notify(Finding("index_in_other_order", facts={"argument": name}))
