"""Put an algorithm of your own through a study: here pymoo's MOEA/D, against NSGA-III.

python examples/pymoo_moead.py
"""

from pathlib import Path

from pymoo.algorithms.moo.moead import ParallelMOEAD
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.util.ref_dirs import get_reference_directions

from featurefront import read_table
from featurefront.study import run_study

THRESHOLD = 0.6


def moead(problem):
    class Genes(Problem):
        def _evaluate(self, genes, out, *args, **kwargs):
            out["F"] = problem.evaluate(genes >= THRESHOLD)

    directions = get_reference_directions("das-dennis", problem.n_objectives, n_partitions=12)
    genes = Genes(n_var=problem.n_features, n_obj=problem.n_objectives, xl=0.0, xu=1.0)
    # pymoo checks its budget only between generations, so ask for those that fit.
    generations = problem.budget // len(directions)
    result = minimize(genes, ParallelMOEAD(directions), ("n_gen", generations), seed=problem.seed)
    return result.pop.get("X") >= THRESHOLD


def compare(seeds=5, max_evaluations=2000, n_jobs=-1):
    X = read_table(Path(__file__).with_name("clinic.csv"))
    y = X.pop("readmitted")
    tables, algorithms = {"clinic": (X, y)}, ["nsga3", moead]
    return run_study(
        tables, algorithms, seeds=seeds, max_evaluations=max_evaluations, exact=False, n_jobs=n_jobs
    )


if __name__ == "__main__":
    summary = compare().summary
    print(summary.query("indicator == 'train_hv'")[["algorithm", "mean", "sd", "welch_mark"]])
