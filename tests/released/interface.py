"""The public interface as plain values, in which whatever a program may rely on is a key."""

from inspect import Parameter, isclass, isroutine, signature

import numpy as np
import pandas as pd
from typer.main import get_command

import featurefront as ff
import featurefront.study
from featurefront.cli import app

_OF_A_SEARCH = "fit choose complete_result save front_ exact_ n_evaluations_ model_ result_"
_OF_A_SELECTOR = f"{_OF_A_SEARCH} transform get_feature_names_out n_features_in_"
_OF_A_PREDICTOR = f"{_OF_A_SEARCH} predict export features_"
# Only what the docs show is promised. A Result also has the keys of result.json, which another test checks.
DOCUMENTED = {
    "ParetoSelector": _OF_A_SELECTOR,
    "GeneticSelector": f"{_OF_A_SELECTOR} history_",
    "ParetoClassifier": f"{_OF_A_PREDICTOR} predict_proba classes_",
    "ParetoRegressor": _OF_A_PREDICTOR,
    "ParetoSurvival": f"{_OF_A_PREDICTOR} predict_risk score horizon_",
    "NeighborsClassifier": "fit predict predict_proba classes_ n_features_in_",
    "SelectionProblem": "evaluate front held_out_errors forget feature_names objectives splits set_aside",
    "Result": "model predictions",
    "Model": "fit predict predict_proba score classes_",
    "AdditiveModel": "formula contributions",
    "Assessment": "error majority_error metrics evidence",
    "Validation": "metrics subgroups save to_json",
    "Study": "runs summary curves mean_ranks subsets",
    "BudgetedProblem": "evaluate budget n_features n_objectives seed",
}
NOT_BUILT_BY_USERS = (ff.study.Study, ff.study.BudgetedProblem)


def describe_interface():
    exported = {
        f"{module.__name__}.{name}": describe_export(getattr(module, name))
        for module in (ff, ff.study)
        for name in module.__all__
    }
    members = {name: describe_members(each, DOCUMENTED[name].split()) for name, each in instances().items()}
    return {"exported": exported, "members": members, "commands": describe_commands(app)}


def documented_members(members):
    """The first release's snapshot lists undocumented members too."""
    return {
        owner: {name: facts for name, facts in members[owner].items() if name in names.split()}
        for owner, names in DOCUMENTED.items()
        if owner in members
    }


def describe_export(thing):
    if isclass(thing) and issubclass(thing, BaseException):
        return {"bases": {base.__name__: True for base in thing.__mro__ if base.__module__ == "builtins"}}
    return {} if thing in NOT_BUILT_BY_USERS else describe_call(thing)


def describe_call(function):
    parameters = {}
    for position, each in enumerate(signature(function).parameters.values()):
        if each.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            parameters[each.kind.description] = {"optional": True}
            continue
        facts = parameters[each.name] = {}
        if each.kind != Parameter.KEYWORD_ONLY:
            facts["position"] = position
        if each.kind != Parameter.POSITIONAL_ONLY:
            facts["by_name"] = True
        if each.default is not Parameter.empty:
            facts |= {"optional": True, "default": repr(each.default)}
    return {"parameters": parameters}


def instances():
    """Real ones, since many attributes exist only after a fit."""
    X, y = np.random.default_rng(0).random((60, 3)), np.arange(60) % 2
    selector = ff.ParetoSelector(cv=3, pick="best", random_state=0).fit(X, y)
    classifier, budgeted = ff.ParetoClassifier().fit(X, y), []
    follow_up = pd.DataFrame({"time": 1 + X[:, 0] + y, "event": np.arange(60) % 5 > 0})

    def search(problem):
        budgeted.append(problem)
        problem.evaluate([[True] * 3])

    return {
        "ParetoSelector": selector,
        "GeneticSelector": ff.GeneticSelector(cv=3, max_evaluations=20, random_state=0).fit(X, y),
        "ParetoClassifier": classifier,
        "ParetoRegressor": ff.ParetoRegressor().fit(X, X[:, 0] + y),
        "ParetoSurvival": ff.ParetoSurvival().fit(X, follow_up),
        "NeighborsClassifier": ff.NeighborsClassifier().fit(X, y),
        "SelectionProblem": ff.SelectionProblem(X, y),
        "Result": selector.result_,
        "Model": selector.model_,
        "AdditiveModel": classifier.model_,
        "Assessment": ff.assess(selector, X, y, cv=2),
        "Validation": ff.validate(classifier, X + 0.01, y),
        "Study": ff.run_study({"table": (X, y)}, [search], seeds=1, cv=3, n_jobs=1),
        "BudgetedProblem": budgeted[0],
    }


def describe_members(instance, names):
    members = {each: getattr(instance, each) for each in sorted(names) if hasattr(instance, each)}
    return {
        each: describe_call(member) if isroutine(member) else {"attribute": True}
        for each, member in members.items()
    }


def describe_commands(application):
    root = get_command(application)
    commands = {"featurefront": root, **root.commands}
    return {name: {"parameters": describe_flags(command)} for name, command in commands.items()}


def describe_flags(command):
    flags, position = {}, 0
    for each in command.params:
        facts = {"repeatable": True} if each.multiple or each.nargs == -1 else {}
        if not each.required:
            facts |= {"optional": True, "default": str(each.default)}
        if each.param_type_name == "argument":
            position += 1
            flags[f"argument {position}"] = facts
            continue
        flags |= {flag: facts | {"sets": True if each.is_flag else "a value"} for flag in each.opts}
        flags |= {flag: facts | {"sets": False} for flag in each.secondary_opts}
    return flags
