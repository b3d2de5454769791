"""Runs a script as `python FILE` would, and a notebook as "Run all" would."""

import ast
import inspect
import json
import linecache
import os
import re
import sys
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from . import user_code
from .console import console
from .instrument import instrumenter
from .patching import Function, patch
from .tools import Tools
from .values import answer_text

_QUESTION_OPTIONS = ("--question", "--query", "--prompt", "--message", "--input", "--task")
# `%pip install x`, `!ls`, `files = !ls`, `pip install x` and `agent?`.
_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|(?:pip|conda|uv) \w|[\w.]+\?+\s*$)")
# The cell magics whose body is Python.
_AROUND_PYTHON = re.compile(r"%%(?:time|timeit|capture|prun)\b")
# A cell that restarts the kernel after an install.
_RESTART = re.compile(r"^\S*kernel\.do_shutdown\(", re.MULTILINE)
# Away from Colab, its secrets come from the environment.
_COLAB_SECRETS = re.compile(r"^from google\.colab import userdata", re.MULTILINE)
_LAST_VALUE = "__last_value__"


class Script:
    def __init__(self, file: Path, package: str) -> None:
        self._file, self._package = str(file), package or None
        source = file.read_bytes()
        self._options = _options_for_the_question(ast.parse(source, self._file))
        self._code = instrumenter.compiled(ast.parse(source, self._file), self._file)

    def __call__(self, question: str = "") -> str:
        sys.argv = [self._file]
        if question and self._options is not None:
            sys.argv += [*self._options, question]
        console.reset()
        try:
            exec(self._code, _new_main(__file__=self._file, __package__=self._package))
        except SystemExit as leaving:
            if leaving.code:
                return _with_parting_words(leaving)
        return console.printed()

    @property
    def takes_arguments(self) -> bool:
        return self._options is not None


def _options_for_the_question(tree: ast.AST) -> list[str] | None:
    """What goes before the question on the command line. None if the script does not look for it there."""
    nodes = list(ast.walk(tree))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    if any(ast.unparse(call.func) == "input" for call in calls):
        return None
    declarations = [call for call in calls if ast.unparse(call.func).endswith(".add_argument")]
    names = [str(each.value) for call in declarations for each in call.args if isinstance(each, ast.Constant)]
    if option := next((name for name in names if name in _QUESTION_OPTIONS), None):
        return [option]
    if names:
        return [] if any(not name.startswith("-") for name in names) else None
    return [] if any(isinstance(node, ast.Attribute) and node.attr == "argv" for node in nodes) else None


def _with_parting_words(leaving: SystemExit) -> str:
    """After a fault, `sys.exit("…")` is how a script tells of it. With no fault, the script has failed."""
    words = leaving.code if isinstance(leaving.code, str) else console.last_complaint()
    if Tools.is_first_run:
        leaving.args = (words or console.printed().rpartition("\n")[2] or leaving.code,)
        raise leaving
    return f"{console.printed()}\n{words}".strip()


class Notebook:
    def __init__(self, file: Path) -> None:
        self._folder = file.parent
        cells = [cell for cell in json.loads(file.read_bytes())["cells"] if cell["cell_type"] == "code"]
        sources = [source for cell in cells if (source := "".join(cell["source"])).strip()]
        if any(_COLAB_SECRETS.search(source) for source in sources):
            colab = sys.modules["google.colab"] = ModuleType("google.colab")
            vars(colab)["userdata"] = SimpleNamespace(get=os.environ.__getitem__)
        names = [user_code.cell_file(file, number) for number in range(1, len(sources) + 1)]
        trees = [_without_magics(source, name) for source, name in zip(sources, names, strict=True)]
        if ending := next((tree for tree in reversed(trees) if tree.body), None):
            _keep_last_value(ending)
        # A later cell may hand an earlier one's function over as a tool.
        for tree in trees:
            instrumenter.look_for_tools(tree)
        self._cells = [
            instrumenter.compiled(tree, name, may_await=True) for tree, name in zip(trees, names, strict=True)
        ]

    def __call__(self, question: str = "") -> str:
        value = self.run().get(_LAST_VALUE)
        return f"{console.printed()}\n{answer_text(value)}".strip()

    def run(self) -> dict[str, Any]:
        os.chdir(self._folder)
        console.reset()
        names = _new_main(display=_display)
        _run_cells(self._cells, names)
        return names


def _run_cells(cells: list[CodeType], names: dict[str, Any]) -> None:
    """The cells that await share one event loop, as their clients expect."""
    loop = None
    for cell in cells:
        pending = eval(cell, names)
        if inspect.iscoroutine(pending):
            import asyncio

            loop = loop or asyncio.new_event_loop()
            loop.run_until_complete(pending)


def _without_magics(source: str, name: str) -> ast.Module:
    """Only a line that Python refuses is taken for a magic, so that a `!` in a long string stays."""
    lines = source.split("\n")
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    if _RESTART.search(source) or (source.lstrip().startswith("%%") and not _AROUND_PYTHON.match(source.lstrip())):
        lines = []
    while True:
        try:
            return ast.parse("\n".join(lines), name)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if not (magic := _MAGIC.match(lines[index])):
                raise
            last = index
            while lines[last].endswith("\\") and last + 1 < len(lines):
                last += 1
            lines[index : last + 1] = [f"{magic[1]}pass" if magic[1] else "", *[""] * (last - index)]


def _keep_last_value(tree: ast.Module) -> None:
    if isinstance(last := tree.body[-1], ast.Expr):
        tree.body[-1] = ast.copy_location(ast.Assign([ast.Name(_LAST_VALUE, ast.Store())], last.value), last)


def _new_main(**names: object) -> dict[str, Any]:
    """A real module, since pickle and pydantic look for the user's classes there."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(names)
    return vars(module)


def _display(*values: object, **_: object) -> None:
    """`Markdown(text)` and its kin keep their text in `data`. A picture has none."""
    for value in values:
        shown = getattr(value, "data", "") if type(value).__module__.startswith("IPython") else value
        print("" if isinstance(shown, bytes) else answer_text(shown))


def print_displays(module: Any) -> None:
    @patch(module, "display")
    def display(_: Function, *values: object, **options: object) -> None:
        _display(*values)
