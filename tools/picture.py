"""Draw the README's picture from its example. `make pictures` runs this."""

from pathlib import Path

from featurefront import ParetoClassifier, assess, read_table
from featurefront.picking.pricing import incomplete_share
from featurefront.present.report.charts import Axis, Label, Panel, Series
from featurefront.present.report.drawing import draw
from featurefront.present.report.terms import term_panels

ROOT = Path(__file__).parents[1]

X = read_table(ROOT / "examples/admissions.csv")
y = X.pop("transferred")
model = ParetoClassifier().fit(X, y)
result = model.complete_result(estimate=assess(model, X, y))
front, picked = result.front.sort_values("incomplete_rows"), result.picked
best = front[front["expected"] >= front["expected"].cummax()]
shares, values = best["incomplete_rows"].tolist(), best["expected"].tolist()
own = incomplete_share(picked, result)
cost = Panel(
    Axis.around("Rows with a missing value", shares, is_share=True),
    Axis.around("AUC to expect", [*values, max(values) + 0.005]),
    [
        Series("", "line", shares, values),
        Series("", "dots", shares, values),
        Series("", "star", [own], [picked["expected"]]),
    ],
    labels=[
        Label(f"recommended: {picked['n_features']} columns", own, picked["expected"] - 0.008, "right"),
        Label(f"best: {best['n_features'].iloc[-1]} columns", shares[-1], values[-1] + 0.004, "left"),
    ],
    title="What fewer gaps cost",
)
terms = term_panels(result.additive, result.target)
figure = draw([*terms, cost], across=5)
figure.set_size_inches(16, 3.4)
figure.savefig(ROOT / "docs/images/admissions.png", dpi=90)
