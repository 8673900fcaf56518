"""The options of `--algorithm ga`, as parameters of GeneticSelector."""

from typing import Annotated

from typer import Option

from featurefront.cli.problem_options import Options
from featurefront.messages import InputError


def genetic_options(
    fitness: Annotated[
        str | None,
        Option(metavar="NAME", help="ga: weighted, oluleye_ratio or oluleye_exp.  [default: weighted]"),
    ] = None,
    fitness_weight: Annotated[
        list[str] | None,
        Option(metavar="NAME=WEIGHT", help="ga: of error, n_features, missing or cost. Repeatable."),
    ] = None,
    resubstitution: Annotated[
        bool, Option("--resubstitution", help="ga: give the fitness the error on the training rows.")
    ] = False,
    selection: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="ga: roulette, boltzmann, tournament, rank or steady_state.  [default: roulette]",
        ),
    ] = None,
    tournament_size: Annotated[int | None, Option(help="ga: members in a tournament.  [default: 2]")] = None,
    crossover: Annotated[
        str | None,
        Option(metavar="NAME", help="ga: one_point, two_point, n_point or uniform.  [default: uniform]"),
    ] = None,
    n_points: Annotated[int | None, Option(help="ga: the cuts of n_point.  [default: 4]")] = None,
    crossover_rate: Annotated[
        float | None, Option(help="ga: the chance that a pair is crossed.  [default: 0.8]")
    ] = None,
    mutation_rate: Annotated[
        float | None, Option(help="ga: the chance that a bit flips.  [default: one bit a child]")
    ] = None,
    initial_density: Annotated[
        float | None, Option(help="ga: the chance that a bit is set at first.  [default: mixed sizes]")
    ] = None,
    n_elites: Annotated[int | None, Option(help="ga: the best members, which survive.  [default: 2]")] = None,
    disjoint: Annotated[bool, Option("--disjoint", help="ga: never visit a subset twice.")] = False,
    max_generations: Annotated[int | None, Option(help="ga: stop after this many generations.")] = None,
    stall_generations: Annotated[
        int | None, Option(help="ga: stop after this many generations without a better fitness.")
    ] = None,
    target_fitness: Annotated[float | None, Option(help="ga: stop at a fitness this low.")] = None,
) -> Options:
    """Only what the user gave."""
    given = {name: value for name, value in locals().items() if value is not None and value is not False}
    if texts := given.pop("fitness_weight", None):
        given["fitness_weights"] = dict(map(_weight, texts))
    return given


def _weight(text: str) -> tuple[str, float]:
    name, _, weight = text.partition("=")
    try:
        return name.strip(), float(weight)
    except ValueError:
        raise InputError(f"--fitness-weight takes NAME=NUMBER; got {text!r}.") from None
