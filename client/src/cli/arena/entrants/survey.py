"""Says how Python files would play, by reading their syntax and never running them.

python3 survey.py FILE...

It prints one line of JSON: a list with the style, likelihood and imports of each file.
"""

from __future__ import annotations

import ast
import json
import re
import sys
from collections.abc import Iterable, Iterator

# How likely a file is to be the bot. `Likelihood` in choice.rs explains each level.
EMPTY = "empty"
DEFINITIONS = "definitions"
SCRIPT = "script"
CERTAIN = "certain"

# The signs that code reads or writes a standard stream, as `names_in` spells them.
READING = {"input()", "stdin", "fileinput"}
WRITING = {"print()", "stdout"}
LOOPS = (ast.For, ast.While)

# What gives away the style of a file that does not parse, likeliest first.
TELLTALES = {
    "kaggle": rb"def +\w+ *\( *obs",
    "freecodecamp": rb"def +player\b",
    "lines": rb"input *\(|stdin",
    "rpscontest": rb"\boutput *=",
}


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Collects names and attributes. An assignment is `name=`, and a call `name()`."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id + "=")
        elif isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name) + "=")
        elif isinstance(node, ast.Attribute):
            names.add(node.attr)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            names.add(node.func.id + "()")
    return names


def run_on_import(node: ast.AST) -> Iterator[ast.AST]:
    """Yields the nodes outside functions and outside `if __name__ == "__main__"`."""
    if isinstance(node, ast.If) and "__name__" in names_in(ast.walk(node.test)):
        return
    yield node
    if not isinstance(node, ast.FunctionDef):
        for child in ast.iter_child_nodes(node):
            yield from run_on_import(child)


def does_something(statement: ast.stmt) -> bool:
    """Whether a statement is control flow or a call, rather than a definition."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call)
    return isinstance(statement, (ast.While, ast.For, ast.If, ast.Try, ast.With))


class Outline:
    """The facts about one file from which its style is judged."""

    def __init__(self, tree: ast.Module) -> None:
        on_import = list(run_on_import(tree))
        self.names = names_in(ast.walk(tree))
        self.names_on_import = names_in(on_import)
        self.reads = bool(self.names & READING)
        self.writes = bool(self.names & WRITING)
        self.loops_on_import = any(isinstance(node, ast.While) for node in on_import)
        self.reads_in_a_loop = any(
            isinstance(node, LOOPS) and names_in(ast.walk(node)) & READING
            for node in on_import
        )
        self.is_script = any(does_something(statement) for statement in tree.body)

        # What the file names outside its functions, whether it is imported or run.
        self.names_in_script: set[str] = set()
        self.loops_in_script = False
        for statement in tree.body:
            if not isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
                nodes = list(ast.walk(statement))
                self.names_in_script |= names_in(nodes)
                self.loops_in_script |= any(isinstance(n, LOOPS) for n in nodes)

        self.declared_global: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Global):
                self.declared_global.update(node.names)

        # The parameters of each top-level function, by the function's name.
        self.parameters: dict[str, list[str]] = {}
        self.last_function = ""
        self.player_needs_one_argument = True
        for node in tree.body:
            if isinstance(node, ast.FunctionDef):
                self.parameters[node.name] = [each.arg for each in node.args.args]
                self.last_function = node.name
                if node.name == "player":
                    needed = len(node.args.args) - len(node.args.defaults)
                    self.player_needs_one_argument = needed <= 1

    def plays_on_import(self) -> bool:
        """Whether importing the file already reads throws, or prints in a loop.

        One `input()` outside a loop is a trial's question, such as how many games.
        """
        if self.reads_in_a_loop or self.names_on_import & (READING - {"input()"}):
            return True
        return self.loops_on_import and bool(self.names_on_import & WRITING)

    def waits_to_be_called(self, function: str) -> bool:
        """Whether a function takes arguments, and the file does not play it itself."""
        if not self.parameters.get(function):
            return False
        if not self.is_script and function + "()" not in self.names_in_script:
            return True
        prints_its_result = self.writes and function in self.names
        return not self.reads and not prints_its_result

    def is_rpscontest(self) -> bool:
        if {"input", "output="} <= self.names_in_script:
            return not self.reads
        if "player" in self.parameters:
            return False
        sets_output = (
            "output=" in self.names_on_import or "output" in self.declared_global
        )
        if not sets_output or self.reads:
            return False
        does_nothing_else = not self.writes and not self.parameters
        return "input" in self.names or does_nothing_else

    def is_freecodecamp(self) -> bool:
        if "player" not in self.parameters:
            # As in `from RPS_game import quincy as player`.
            is_given = "player=" in self.names_on_import
            return is_given and not (self.is_script or self.reads or self.parameters)
        if "prev_play" in self.parameters["player"]:
            return True
        return self.player_needs_one_argument and self.waits_to_be_called("player")

    def ends_with_an_agent(self) -> bool:
        """Whether the last function takes an observation and a configuration."""
        parameters = self.parameters.get(self.last_function, [])
        names = [name.lstrip("_") for name in parameters]
        takes_observation = len(names) > 0 and names[0].startswith("obs")
        takes_configuration = len(names) > 1 and names[1].startswith("conf")
        if takes_observation and takes_configuration:
            return True
        is_like_one = (
            self.last_function == "agent" or "lastOpponentAction" in self.names
        )
        has_two = len(names) == 2 and self.last_function != "player"
        return has_two and is_like_one and self.waits_to_be_called(self.last_function)

    def is_kaggle(self) -> bool:
        parameters = self.parameters.get(self.last_function, [])
        takes_observation = any(p.lstrip("_").startswith("obs") for p in parameters[:1])
        looks_like_an_agent = takes_observation or self.last_function == "agent"
        return looks_like_an_agent and self.waits_to_be_called(self.last_function)

    def could_be_kaggle(self) -> bool:
        """Kaggle calls whatever was defined last, so any unused function may play."""
        if self.loops_in_script and self.names_in_script & WRITING:
            return False
        takes_arguments = bool(self.parameters.get(self.last_function))
        if takes_arguments and self.last_function not in self.names:
            return True
        return not self.is_script and not self.writes


def classify(tree: ast.Module) -> tuple[str, str]:
    """Returns a file's style, and how likely it is to be the bot."""
    if not tree.body:
        return "lines", EMPTY
    outline = Outline(tree)
    if outline.ends_with_an_agent() and not outline.plays_on_import():
        return "kaggle", CERTAIN
    if outline.is_rpscontest():
        return "rpscontest", CERTAIN
    if not outline.plays_on_import():
        if outline.is_freecodecamp():
            return "freecodecamp", CERTAIN
        if outline.is_kaggle():
            return "kaggle", CERTAIN
    if outline.reads or (outline.loops_on_import and outline.writes):
        return "lines", CERTAIN if outline.is_script else DEFINITIONS
    if outline.could_be_kaggle():
        return "kaggle", DEFINITIONS
    return "lines", SCRIPT if outline.is_script else DEFINITIONS


def imported_names(tree: ast.Module) -> list[str]:
    """Lists every part of every dotted name in the file's import statements."""
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            names += node.module.split(".")
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                names += alias.name.split(".")
    return names


def classify_text(source: bytes) -> tuple[str, str]:
    """Classifies a file that does not parse, so that no other is run in its place."""
    for style, telltale in TELLTALES.items():
        if re.search(telltale, source):
            return style, CERTAIN
    return "lines", SCRIPT


def survey(path: str) -> dict[str, object]:
    with open(path, "rb") as file:
        source = file.read()
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        style, likelihood = classify_text(source)
        return {"style": style, "likelihood": likelihood, "imports": []}
    style, likelihood = classify(tree)
    return {"style": style, "likelihood": likelihood, "imports": imported_names(tree)}


if __name__ == "__main__":
    print(json.dumps([survey(path) for path in sys.argv[1:]]))
