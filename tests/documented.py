"""Runs the examples of a page of the docs, today's or a release's."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


class Step(NamedTuple):
    is_python: bool
    text: str
    shown: str = ""  # what the page says that a command prints


def name(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def runnable_blocks(page):
    """Each block's language and text."""
    return re.findall(r"^```(python|sh|console)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def steps_of(blocks):
    for language, text in blocks:
        joined = text.replace("\\\n", "")
        if language == "python":
            yield Step(True, text)
        elif language == "console":
            for session in re.split(r"^\$ ", joined, flags=re.MULTILINE)[1:]:
                command, _, shown = session.partition("\n")
                yield Step(False, command, shown)
        else:
            for line in joined.splitlines():
                if line.startswith("featurefront ") and "--paper" not in line:  # the preset takes minutes
                    yield Step(False, line)


def run_steps(steps, run, title):
    """Each command must succeed and print what is shown, where a line of `...` stands for any text."""
    names = {}
    for step in steps:
        if step.is_python:
            exec(compile(step.text, title, "exec"), names)
            continue
        ran = run(*shlex.split(step.text, comments=True)[1:])
        assert ran.status == 0, f"{step.text}\n{ran.err}"
        for part in re.split(r"^\.\.\.$", step.shown, flags=re.MULTILINE):
            assert " ".join(part.split()) in " ".join(ran.out.split()), f"{part}\nis not in\n{ran.out}"
