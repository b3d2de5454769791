"""Instruments the tools as the user's modules are compiled. The files on disk are never changed.

A decorator that is added innermost reaches a tool however it is called later: through an alias, a framework's tool
object, a closure or a retry decorator. Replacing the module's attribute afterwards reaches none of those.
"""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import replace
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from . import tools, user_code, virtual_time
from .messages import Definition, Place
from .patching import Function, patch

_TOOL_DECORATORS = frozenset({"tool", "tool_plain", "function_tool", "beta_tool", "kernel_function"})
_TOOL_MAKERS = frozenset({"Tool", "FunctionTool", "function_tool", "from_function", "from_defaults"})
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

    def _code(self, loader: SourceFileLoader) -> CodeType:
        """Never through `__pycache__`, where the decorators would outlive the check."""
        if loader.path not in self._compiled:
            self._file, tree = loader.path, ast.parse(loader.get_data(loader.path), loader.path)
            if self.discovers:
                self.wanted.update(_handed_over_as_tools(tree))
            tree = ast.fix_missing_locations(self.visit(tree))
            self._compiled[loader.path] = compile(tree, loader.path, "exec", dont_inherit=True)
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
        if name:
            is_decorated = any(_last_name(each) not in ("staticmethod", "classmethod") for each in node.decorator_list)
            self.tools.setdefault(
                name, Definition(Place(self._file, node.lineno, node.name), is_decorated=is_decorated)
            )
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
    """The plain functions in `tools=[a, b]`, `TOOLS = {"a": a}` and `Tool(a)`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and _last_name(node) in _TOOL_MAKERS:
            yield from map(_last_name, [*node.args[:1], *(each.value for each in node.keywords)])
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
