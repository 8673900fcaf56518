"""Samples of rows side by side, from their profiles: by outcome, or development against new rows."""

from collections.abc import Mapping, Sequence

from featurefront.audit.shifts import ColumnProfile, TrainingProfile
from featurefront.model.inputs import Input
from featurefront.results.records import ValidationRecord
from featurefront.results.result import Result
from featurefront.tables.blurring import FEWEST_ROWS

GUIDE = (
    "For a number, about its median (and quartiles). For a level, its rows (and their share of the "
    "recorded ones)."
)
_MOST_LEVELS = 6


Line = list[str]  # a column, what is said of it, and a cell for each sample


def by_outcome(result: Result) -> tuple[list[str], list[Line]]:
    """The chosen columns in all rows and by outcome: the titles of those samples, and the lines."""
    sizes = result.outcome["groups"] if result.outcome else {}
    groups = {name: own for name, own in result.by_outcome.items() if name in sizes}
    titles = [f"All ({result.data['rows']:,})", *(f"{name} ({sizes[name]:,})" for name in groups)]
    columns = {name: result.label(name) for name in result.picked["features"]}
    return titles, compared([result.training_profile(), *groups.values()], columns)


def against_development(record: ValidationRecord, result: Result) -> list[Line]:
    """The outcome, and then the model's columns."""
    outcomes, sizes = (result.outcome, record["outcome"]), (result.data["rows"], record["rows"])
    title = result.label(result.target)
    lines = [["Rows", "", *(f"{size:,}" for size in sizes)]]
    if result.task == "survival":
        title = f"Follow-up: {title}"
        for end in dict.fromkeys(end for each in outcomes if each for end in each["groups"]):
            cells = [
                with_share(each["groups"].get(end, 0), size) if each else ""
                for each, size in zip(outcomes, sizes, strict=True)
            ]
            lines.append(["Outcome", end, *cells])
    lines += compared([{"": each["profile"]} if each else {} for each in outcomes], {"": title})
    columns = {name: result.label(name) for name in record["features"]}
    return lines + compared([record["training_profile"], record["profile"]], columns)


def compared(samples: Sequence[TrainingProfile], titles: Mapping[str, str]) -> list[Line]:
    """For the columns in `titles`. The first sample that has a column decides its levels, and their order."""
    lines = []
    for name, title in titles.items():
        profiles = [sample.get(name) for sample in samples]
        if not (first := next(filter(None, profiles), None)):
            continue
        levels = list(first["levels"])[:_MOST_LEVELS]
        own = [(level, [_count(each, level) for each in profiles]) for level in levels]
        if first["quantiles"] and not levels:
            own = [("median", [_quartiles(each) for each in profiles])]
        if any(each and each["gaps"] for each in profiles):
            gaps = [with_share(each["gaps"], each["rows"]) if each else "" for each in profiles]
            own.append(("not recorded", gaps))
        lines += [[title, what, *cells] for what, cells in own]
    return lines


def with_share(count: int, whole: int) -> str:
    return f"{count:,} ({count / whole:.0%})"


def _quartiles(profile: ColumnProfile | None) -> str:
    if not profile or not profile["quantiles"] or profile["rows"] - profile["gaps"] < FEWEST_ROWS:
        return ""
    spell = Input("", "date").spell if profile["is_date"] else "{:,.10g}".format
    low, middle, high = map(spell, profile["quantiles"][2:5])
    return f"{middle} ({low} to {high})"


def _count(profile: ColumnProfile | None, level: str) -> str:
    """A profile lists no level of very few rows."""
    if not profile or not (recorded := profile["rows"] - profile["gaps"]):
        return ""
    if level in profile["levels"]:
        return with_share(profile["levels"][level], recorded)
    if profile["quantiles"] and not profile["levels"]:  # a number with one common value, or more than two
        if recorded - profile["commonest"] >= FEWEST_ROWS or recorded < 2 * FEWEST_ROWS:
            return _quartiles(profile)
        if f"{profile['quantiles'][3]:g}" == level:
            return with_share(profile["commonest"], recorded)
        return f"under {FEWEST_ROWS}"
    return f"under {FEWEST_ROWS}" if profile["rare"] else "0"
