"""Instruments the tools as the user's modules are compiled. The files on disk are never changed.

A decorator that is added innermost reaches a tool however it is called later: through an alias, a framework's tool
object, a closure or a retry decorator. Replacing the module's attribute afterwards reaches none of those.
"""

import ast
import builtins
import inspect
from collections.abc import Iterator
from dataclasses import replace
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from . import tools, user_code, virtual_time
from .messages import Definition
from .patching import Function, patch

_TOOL_DECORATORS = frozenset({"tool", "tool_plain", "function_tool", "beta_tool", "kernel_function"})
_NAME_KEYWORDS = ("name", "name_override", "name_or_callable")
# What a framework calls on a tool that is written as a class.
_TOOL_METHODS = frozenset({"_run", "_arun", "forward", "run", "__call__"})

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


class Instrumenter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.wanted: set[str] = set()
        self.discovers = self.imports_later = False
        self.tools: dict[str, Definition] = {}
        self.defined: set[str] = set()
        self.offered: list[str] = []
        # Every function of the user's, by its file and name.
        self._functions: dict[tuple[str, str], Definition] = {}
        # For each function, the names that it calls, with `suppress` for a `try` too.
        self._calls: dict[str, set[str]] = {}
        self._compiled: dict[str, CodeType] = {}
        self._file = ""
        self._class: ast.ClassDef | None = None

    def install(self) -> None:
        vars(builtins).update(
            __tool__=tools.as_tool, __read__=tools.as_read, __virtual_clock__=virtual_time.on_virtual_clock
        )

        @patch(SourceFileLoader, "get_code")
        def get_code(original: Function, loader: SourceFileLoader, name: str) -> Any:
            return self._code(loader) if user_code.is_users(loader.path) else original(loader, name)

    def definitions(self) -> dict[str, Definition]:
        catchers = {"suppress"}
        while more := {name for name, calls in self._calls.items() if calls & catchers} - catchers:
            catchers |= more
        return {name: replace(each, catches=each.place.function in catchers) for name, each in self.tools.items()}

    def look_for_tools(self, tree: ast.Module) -> None:
        if self.discovers:
            self.wanted.update(_handed_over_as_tools(tree))

    def compiled(self, tree: ast.Module, file: str, *, may_await: bool = False) -> CodeType:
        self._file, flags = file, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if may_await else 0
        self.look_for_tools(tree)
        code: CodeType = compile(ast.fix_missing_locations(self.visit(tree)), file, "exec", flags, dont_inherit=True)
        return code

    def offer(self, name: str) -> None:
        """A library may make tools as it is imported, which are not the agent's unless they are called."""
        self.defined.add(name)
        if name not in self.offered and not user_code.is_called_from({"importlib"}):
            self.offered.append(name)

    def marked(self, function: Function, name: str) -> Function:
        """A function that a framework has made its tool `name`, with the decorators that its `def` did not get."""
        if self.is_marked(function) or not inspect.isroutine(function):
            return function
        code = getattr(inspect.unwrap(function), "__code__", None)
        function = tools.as_read(function) if name in tools.Tools.reads else function
        if not (self.discovers or name in self.wanted):
            return function
        if definition := code and self._functions.get((code.co_filename, code.co_name)):
            self.tools.setdefault(name, definition)
        return tools.as_tool(name)(function)

    def is_marked(self, function: Function) -> bool:
        return hasattr(function, tools.MARK)

    def _code(self, loader: SourceFileLoader) -> CodeType:
        """Never through `__pycache__`, where the decorators would outlive the check."""
        if loader.path not in self._compiled:
            self._compiled[loader.path] = self.compiled(
                ast.parse(loader.get_data(loader.path), loader.path), loader.path
            )
        return self._compiled[loader.path]

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        outer, self._class = self._class, node
        self.generic_visit(node)
        self._class = outer
        return node

    def visit_FunctionDef(self, node: FunctionNode) -> ast.AST:
        names, is_declared = self._names(node)
        self.defined.update(names)
        calls = self._calls.setdefault(node.name, set())
        calls.update(_last_name(each) for each in ast.walk(node) if isinstance(each, ast.Call))
        calls.update("suppress" for each in ast.walk(node) if isinstance(each, ast.ExceptHandler))
        self.imports_later |= any(isinstance(each, ast.Import | ast.ImportFrom) for each in ast.walk(node))
        name = next((name for name in names if name in self.wanted), None)
        name = name or (names[0] if self.discovers and is_declared else None)
        self.generic_visit(node)
        is_decorated = any(_last_name(each) not in ("staticmethod", "classmethod") for each in node.decorator_list)
        definition = Definition(user_code.place(self._file, node.lineno, node.name), is_decorated=is_decorated)
        self._functions[self._file, node.name] = definition
        if name:
            self.tools.setdefault(name, definition)
            added = ast.Call(ast.Name("__tool__", ast.Load()), [ast.Constant(name)], [])
            node.decorator_list.append(ast.copy_location(added, node))
        if not tools.Tools.reads.isdisjoint(names):
            node.decorator_list.append(ast.copy_location(ast.Name("__read__", ast.Load()), node))
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("now", "utcnow"):
            wrapped = ast.Call(ast.Name("__virtual_clock__", ast.Load()), [node.func], [])
            node.func = ast.copy_location(wrapped, node.func)
        return node

    def _names(self, node: FunctionNode) -> tuple[list[str], bool]:
        """All that the function may be called, the model's name for it first, and whether it is declared a tool."""
        decorators = [each for each in node.decorator_list if _last_name(each) in _TOOL_DECORATORS]
        names = [name for each in decorators if isinstance(each, ast.Call) for name in _given_names(each)]
        owner = self._class if self._class and node in self._class.body else None
        if owner is None:
            return [*names, node.name], bool(decorators)
        is_tool_class = node.name in _TOOL_METHODS and any(_last_name(base).endswith("Tool") for base in owner.bases)
        if is_tool_class:
            names += [*_name_attributes(owner), owner.name]
        return [*names, node.name, f"{owner.name}.{node.name}"], bool(decorators) or is_tool_class


def _handed_over_as_tools(tree: ast.AST) -> Iterator[str]:
    """The plain functions in `tools=[a, b]` and `TOOLS = {"a": a}`, and those that a schema describes to a model."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict) and not {"parameters", "input_schema"}.isdisjoint(_texts(node.keys)):
            yield from _texts(
                [value for key, value in zip(node.keys, node.values, strict=True) if _texts([key]) == ["name"]]
            )
        elif isinstance(node, ast.keyword | ast.Assign) and isinstance(node.value, ast.List | ast.Tuple | ast.Dict):
            label = node.arg if isinstance(node, ast.keyword) else _last_name(node.targets[0])
            if (label or "").lower() == "tools":
                entries = node.value.values if isinstance(node.value, ast.Dict) else node.value.elts
                yield from (_last_name(each) for each in entries if not isinstance(each, ast.Call))


def _last_name(node: ast.AST) -> str:
    """`tool` for each of `tool`, `agent.tool` and `agent.tool(retries=2)`."""
    if isinstance(node, ast.Call):
        return _last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _given_names(call: ast.Call) -> list[str]:
    return _texts([*call.args[:1], *(each.value for each in call.keywords if each.arg in _NAME_KEYWORDS)])


def _name_attributes(owner: ast.ClassDef) -> list[str]:
    return _texts(
        [
            node.value
            for node in owner.body
            if isinstance(node, ast.Assign | ast.AnnAssign)
            and _last_name(node.targets[0] if isinstance(node, ast.Assign) else node.target) == "name"
        ]
    )


def _texts(nodes: list[ast.expr | None] | list[ast.expr]) -> list[str]:
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


instrumenter = Instrumenter()
