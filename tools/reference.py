"""Write three pages of docs/reference from the docstrings and the options. `make reference` runs this.

Nothing here reads a library's formatted help, type names or inherited docstrings, which change with its
version.
"""

import inspect
import re
from pathlib import Path

from typer.main import get_command

import featurefront
from featurefront.cli import app
from featurefront.findings.catalog import KINDS

FOLDER = Path(__file__).parents[1] / "docs/reference"
NOTE = "<!-- Written by `make reference`. Change the source, not this page. -->"
# Their other members serve the searches and studies.
ONLY_MEMBERS = {"Contender": (), "SelectionProblem": ("evaluate", "front", "held_out_errors", "forget")}
LISTS = ("Parameters", "Attributes", "Returns", "Raises")
WIDTH = 100
DONE = {
    "stop": "Stops",
    "read_as": "Reads it so",
    "left_out": "Leaves it out",
    "set_aside": "Sets it aside",
    "grouped": "Keeps the rows together",
    "adjusted": "Adjusts",
    "nothing": "Notes it",
}
SECTIONS = {"Stops": {"stop"}, "Acts": DONE.keys() - {"stop", "nothing"}, "Notes": {"nothing"}}
FINDINGS = """\
Whatever featurefront finds out about a table or a run leads to one of three things.

- It **acts**, and says what it did, where the table shows what is right.
- It **stops** where two readings give different answers and only you know which is meant. A stop is
  exit status 2 on the command line. In Python it is an `InputError`, whose `.finding` has the code.
- It **notes** what leaves the answer valid either way.

To settle a stop, give an option that its message names. To go on regardless, give `--accept CODE`, once
for each code; in Python, `accept=["CODE"]`. An accepted stop becomes a caution of the run: it is
printed with the answer, and is in the report and in every export.

`inspect` never stops: it shows each stop as a notice. The folds of an estimate follow what was decided
for the whole table. What would stop a table is a notice and a caution for an array without column
names.

`--allow COLUMN` (`allow=`) makes a column that was set aside an ordinary candidate, and `--keep COLUMN`
puts it into every subset. [Reading files](files.md#findings) describes a finding's fields."""


def prose(text):
    """Outside code, keep Markdown from reading markup into `*`, `_` or `<`."""
    parts = re.split(r"(`[^`]*`)", text)
    parts[::2] = [re.sub(r"\*|\b_|_\b", r"\\\g<0>", part).replace("<", "&lt;") for part in parts[::2]]
    return "".join(parts)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def cell(text):
    return prose(" ".join(text.split())).replace("|", "&#124;")


def codes(names):
    return ", ".join(f"`{name}`" for name in names)


def entries(text):
    """The rows of a NumPy docstring's list."""
    for head, meaning in re.findall(r"^(\S.*)((?:\n .*)*)", text, re.MULTILINE):
        names, _, kind = head.partition(" : ")
        yield codes(names.split(", ")), cell(kind), cell(meaning)


def docstring(name, thing, seen):
    """A list of parameters or attributes that is already in `seen` is only linked to."""
    summary, *rest = re.split(r"^(\w+)\n-{3,}\n", inspect.cleandoc(thing.__doc__), flags=re.MULTILINE)
    yield prose(summary.strip())
    for title, text in zip(rest[::2], map(str.strip, rest[1::2]), strict=True):
        if title in LISTS and (first := seen.setdefault(text, name)) != name:
            yield f"{title}: as for [`{first}`](#{first.lower()})."
        elif title in LISTS:
            yield table([title, "Type", "Meaning"], entries(text))
        else:
            for part in text.split("\n\n"):
                yield f"```pycon\n{part}\n```" if part.startswith(">>>") else prose(part)


def signature(name, function):
    own = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in own.parameters.values() if each.name != "self"]
    text = str(inspect.Signature(bare))[1:-1]
    if len(name + text) < WIDTH:
        return f"```py\n{name}({text})\n```"
    lines = [""]
    for part in re.split(r", (?=\*|\w+(?:=|,|$))", text):
        if len(lines[-1] + part) > WIDTH - 5:
            lines.append("")
        lines[-1] += f" {part},"
    return "\n".join(["```py", f"{name}(", *(f"   {line}" for line in lines), ")", "```"])


def members(kind):
    """The documented methods and properties that this package defines, each with the class that does."""
    for name in ONLY_MEMBERS.get(kind.__name__, dir(kind)):
        owner = next(each for each in kind.__mro__ if name in vars(each))
        if name.startswith(("_", "set_")) or not owner.__module__.startswith("featurefront"):
            continue
        member = getattr(kind, name)
        if (callable(member) or isinstance(member, property)) and member.__doc__:
            yield name, member, owner


def public_name(name, seen):
    thing = getattr(featurefront, name)
    yield f"## {name}"
    is_class = inspect.isclass(thing)
    if is_class and issubclass(thing, Exception):
        yield f"```py\nclass {name}({thing.__base__.__name__})\n```"
    else:
        yield signature(name, thing)
    yield from docstring(name, thing, seen)
    shared = {}
    for own, member, owner in members(thing) if is_class else ():
        if (first := seen.setdefault((owner, own), name)) != name:
            shared.setdefault(first, []).append(own)
            continue
        yield f"### {name}.{own}"
        if callable(member):
            yield signature(own, member)
        yield from docstring(name, member, {})
    for first, names in shared.items():
        yield f"As for [`{first}`](#{first.lower()}): {codes(names)}."


def python_page():
    yield "# Python reference"
    yield (
        "Every name is imported from `featurefront`. [Working with scikit-learn](scikit-learn.md) shows "
        "how they work together."
    )
    # The main classes come first, since the others refer to them.
    first = ["ParetoClassifier", "ParetoRegressor", "ParetoSurvival", "ParetoSelector", "GeneticSelector"]
    others = sorted(
        set(featurefront.__all__) - set(first), key=lambda name: (name.startswith("plot_"), name.lower())
    )
    seen = {}
    for name in first + others:
        yield from public_name(name, seen)


def placeholder(parameter):
    return parameter.metavar or (parameter.name.upper() if parameter.param_type_name == "argument" else "")


def parameter_row(parameter):
    if parameter.param_type_name == "argument":
        name, is_flag = placeholder(parameter), False
    else:
        name, is_flag = " / ".join([*parameter.opts, *parameter.secondary_opts]), parameter.is_flag
        name += "" if is_flag else f" {placeholder(parameter) or 'VALUE'}"
    meaning, *told = re.split(r"\s*\[default: (.*)\]", parameter.help or "")
    if parameter.required:
        default = "required"
    elif told:
        default = cell(told[0])
    elif parameter.default is None:
        default = ""
    elif is_flag:
        pair = parameter.opts if parameter.default else parameter.secondary_opts
        default = codes(pair[:1])
    else:
        default = f"`{parameter.default}`"
    # No escape of a bar within code works both on the site and in a plain viewer.
    return " or ".join(f"`{part}`" for part in name.split("|")), default, cell(meaning)


def commands_page():
    yield "# Command reference"
    yield "`featurefront --version` prints the version, and `featurefront COMMAND --help` the common options."
    for name, command in get_command(app).commands.items():
        arguments = [placeholder(each) for each in command.params if each.param_type_name == "argument"]
        yield f"## {name}"
        yield f"```text\n{' '.join(['featurefront', name, *arguments])} [OPTIONS]\n```"
        yield prose(inspect.cleandoc(command.callback.__doc__))
        for is_hidden in (False, True):
            if rows := [parameter_row(each) for each in command.params if bool(each.hidden) == is_hidden]:
                yield table(["Further option" if is_hidden else "Option", "Default", "Meaning"], rows)


def findings_page():
    yield "# Findings: act, stop or note"
    yield FINDINGS
    for title, actions in SECTIONS.items():
        rows = [
            (f"`{code}`", cell(kind.when), DONE[kind.action], codes(kind.options))
            for code, kind in KINDS.items()
            if kind.action in actions
        ]
        yield f"## {title}"
        yield table(["Code", "When", "The product", "Options that settle it"], rows)


def pages():
    parts = {"commands.md": commands_page(), "python.md": python_page(), "findings.md": findings_page()}
    return {FOLDER / name: "\n\n".join([*each, NOTE]) + "\n" for name, each in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
