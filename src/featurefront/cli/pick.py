"""featurefront pick"""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from featurefront.cli.reading import Training
from featurefront.cli.run_options import GapPrice
from featurefront.messages import InputError
from featurefront.terminal import say

if TYPE_CHECKING:
    from featurefront.results.result import Result


def pick(
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.", readable=False)],
    rule: Annotated[
        str | None,
        Argument(
            metavar="[RULE]",
            help="auto, best, knee, one_se, sufficient or stable; fitness after the genetic algorithm.",
        ),
    ] = None,
    named_rule: Annotated[
        str | None, Option("--pick", metavar="RULE", help="The same, as in select.")
    ] = None,
    max_features: Annotated[int | None, Option(help="Choose among subsets of at most this size.")] = None,
    max_missing: Annotated[
        float | None, Option(help="And with at most this share of the table's gaps.")
    ] = None,
    max_cost: Annotated[float | None, Option(help="And with at most this cost.")] = None,
    max_incomplete_rows: Annotated[
        float | None, Option(help="And with a gap in at most this share of the rows.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="And without this column. Repeatable.")
    ] = None,
    features: Annotated[
        list[str] | None,
        Option("--feature", metavar="COLUMN", help="Take exactly these columns. Repeatable."),
    ] = None,
    gap_price: GapPrice = None,
    save: Annotated[
        bool, Option(help="Whether the stored run, its report and apply follow the new pick.")
    ] = True,
    training: Training = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Choose another subset or model of a finished run, with no new search.

    Limits alone pick the best subset within them; after fit, the model that auto would.
    """
    from featurefront.estimators.restoring import load_result
    from featurefront.present.saving import save_again
    from featurefront.present.showing import print_result
    from featurefront.store.files import locked
    from featurefront.store.storage import run_folder

    bounds = {"max_features": max_features, "max_missing": max_missing, "max_cost": max_cost}
    given = bounds | {"max_incomplete_rows": max_incomplete_rows, "exclude": exclude, "features": features}
    given["gap_price"] = gap_price
    home = run_folder(folder)
    if rule and named_rule and rule != named_rule:
        raise InputError(f"Name one rule; got {rule!r} and {named_rule!r}.")
    is_asked = rule or named_rule or any(value is not None for value in given.values())
    with locked(home) if is_asked and save and home.is_dir() else nullcontext():
        result = load_result(folder, training=training if is_asked else None)
        if is_asked:
            result = _picked_again(result, rule or named_rule, given, training is not None).stored_in(home)
        if is_asked and save:
            save_again(result, home)
            say(f"The run in {home} now has this pick.", stderr=True)
    print_result(result, as_json, home if save else None)


def _picked_again(result: "Result", rule: str | None, given: dict[str, Any], is_file_named: bool) -> "Result":
    from featurefront.estimators.restoring import stored_plan, training_data
    from featurefront.picking.limits import PickLimits
    from featurefront.reading import find_column
    from featurefront.workflow.picks import pick_stored

    columns = result.reading["columns"] if result.reading else result.feature_names
    for name in ("exclude", "features"):
        given[name] = [find_column(columns, each) for each in given[name]] if given[name] else None
    limits = PickLimits.of(given, tuple(result.feature_names))
    rule = rule or (result.default_rules["limits"] if limits.gap_price is None else "auto")
    plan = partial(stored_plan, result)
    if result.training_rows is not None and not is_file_named:
        return pick_stored(result, rule, limits, plan)
    try:
        with_rows = result.with_rows(*training_data(plan(), result))
    except InputError as error:
        if is_file_named:
            raise
        picked = pick_stored(result, rule, limits, plan, needs=str(error))
        if limits.exclude:  # with the rows, the search would go on without those columns
            say(f"Only the stored front was considered, and a better subset may exist. {error}", stderr=True)
        return picked
    if result.training_rows is not None:
        return pick_stored(result, rule, limits, plan)
    return pick_stored(with_rows, rule, limits, plan).without_rows()
