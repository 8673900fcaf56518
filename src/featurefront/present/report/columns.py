"""The charts of columns: how often each is chosen, and where its gaps are."""

from collections import defaultdict

from featurefront.messages import counted
from featurefront.present.performance import pick_title
from featurefront.present.report.charts import (
    Axis,
    Bars,
    Grid,
    Label,
    Panel,
    Series,
    Style,
    abridged,
    percent,
)
from featurefront.present.report.subsets import name_lines
from featurefront.present.wording import agreement_of
from featurefront.results.result import Result

_MOST_ROWS = 20
_MOST_LABELS = 12
_CHARACTERS_ACROSS, _LINES_DOWN = 42, 18  # what the narrowest panel holds


def missing_shares(result: Result) -> dict[str, float]:
    """For each column, the share of the rows in which it is missing."""
    counts, roles = zip(result.feature_names, result.gaps["counts"], strict=True), result.role_columns
    return {name: count / result.data["rows"] for name, count in counts if name not in roles}


def _frequencies(result: Result) -> dict[str, float]:
    """Of each column that was open to the search, the highest first."""
    chosen = agreement["frequency"] if (agreement := agreement_of(result)) else {}
    closed = {*result.excluded, *result.set_aside}
    return chosen | {name: 0.0 for name in result.feature_names if name not in chosen and name not in closed}


def frequency_grid(result: Result) -> Grid:
    frequencies, missing = _frequencies(result), missing_shares(result)
    picked = set(result.picked["features"])
    names = sorted(frequencies, key=lambda name: (-frequencies[name], name not in picked))
    shown, others = names[:_MOST_ROWS], names[_MOST_ROWS:]
    bars = [Bars.of("Chosen in resamples", [frequencies[name] for name in shown], "%", full=1)]
    if result.data["missing_cells"]:
        bars.append(Bars.of("Missing in rows", [missing[name] for name in shown], "%", full=1))
    caption = ""
    if others:
        most = frequencies[others[0]]
        often = f"chosen in at most {percent(most)} of the resamples" if most else "never chosen"
        caption = f"Not listed: {counted(len(others), 'more column')}, {often}."
    return Grid(
        "Column", [*map(result.label, shown)], [name in picked for name in shown], bars, caption=caption
    )


def frequency_panel(result: Result) -> Panel:
    """Every column as a point. Columns with the same two figures share one."""
    missing, picked = missing_shares(result), set(map(result.label, result.picked["features"]))
    places: dict[tuple[float, float], list[str]] = defaultdict(list)
    for name, frequency in _frequencies(result).items():
        places[missing[name], frequency].append(result.label(name))
    for names in places.values():  # a star is labelled with its first name
        names.sort(key=lambda name: name not in picked)

    def series(name: str, style: Style, is_picked: bool) -> Series:
        own = [place for place, names in places.items() if picked.isdisjoint(names) != is_picked]
        notes = [
            [
                *name_lines(places[x, y]),
                f"Chosen in {percent(y)} of resamples",
                f"Missing in {percent(x)} of rows",
            ]
            for x, y in own
        ]
        return Series(name, style, [x for x, _ in own], [y for _, y in own], notes)

    across = Axis.around("Missing in rows", [0, 0.05, *(x for x, _ in places)], is_share=True)
    both = [series("Other column", "dots", False), series(pick_title(result), "star", True)]
    up = Axis.around("Chosen in resamples", [0, 1], is_share=True)
    return Panel(across, up, [each for each in both if each.x], labels=_labels(places, across))


def _labels(places: dict[tuple[float, float], list[str]], across: Axis) -> list[Label]:
    """Name the points that were chosen most, where a name covers no point and no other name."""
    low, high = across.limits
    character = (high - low) / _CHARACTERS_ACROSS
    taken = [(x - character / 2, x + character / 2, y) for x, y in places]
    labels = []
    for x, y in [place for place in places if place[1]][:_MOST_LABELS]:
        names = places[x, y]
        text = abridged(names[0], 16) + (f" +{len(names) - 1:,}" if len(names) > 1 else "")
        width = (len(text) + 1) * character
        for start in (x + character, x - character - width):
            end = start + width
            is_free = not any(
                start < to and of < end and abs(y - at) < 1 / _LINES_DOWN for of, to, at in taken
            )
            if is_free and low <= start and end <= high:
                labels.append(Label(text, x, y, "right" if start > x else "left"))
                taken.append((start, end, y))
                break
    return labels


def gappiest_grid(result: Result) -> Grid:
    missing, picked = missing_shares(result), set(result.picked["features"])
    names = sorted(filter(missing.get, missing), key=lambda name: -missing[name])
    shown, others = names[:_MOST_ROWS], names[_MOST_ROWS:]
    caption = [f"Not listed: {counted(len(others), 'more column')} with gaps."] if others else []
    if n_full := len(missing) - len(names):
        caption.append(f"{counted(n_full, 'column has', 'columns have')} no gaps.")
    bars = [Bars.of("Missing in rows", [missing[name] for name in shown], "%", full=1)]
    return Grid(
        "Column",
        [*map(result.label, shown)],
        [name in picked for name in shown],
        bars,
        caption=" ".join(caption),
    )


def patterns_grid(result: Result) -> Grid:
    """A row for each common combination of gaps."""
    columns, patterns = result.gaps["pattern_columns"], result.gaps["patterns"]
    sizes = [pattern["rows"] for pattern in patterns]
    shown = [name for name in columns if any(name in pattern["columns"] for pattern in patterns)]
    caption = ["A filled cell is a gap."]
    if len(columns) < sum(map(bool, result.gaps["counts"])):
        caption.append(f"Only the {len(columns)} columns with most gaps are considered.")
    if rest := result.data["rows"] - sum(sizes):
        caption.append(f"Other combinations cover {counted(rest, 'row')}.")
    return Grid(
        row_title="Gaps",
        rows=[str(len(pattern["columns"])) for pattern in patterns],
        is_picked=[False] * len(patterns),
        bars=[Bars.of("Rows", sizes, ",")],
        columns=[*map(result.label, shown)],
        cells=[[name in pattern["columns"] for name in shown] for pattern in patterns],
        caption=" ".join(caption),
    )
