"""Loads a function, a framework's agent, a script or a notebook, and asks it the question."""

import contextlib
import functools
import importlib
import importlib.util
import inspect
import linecache
import os
import re
import sys
from collections.abc import AsyncIterable, Awaitable, Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from . import user_code
from .console import console
from .frameworks import answer_in, usual_way
from .patching import Function
from .programs import Notebook, Script
from .values import answer_text


class CannotAskError(Exception):
    """Has a reason and a name, as in the message NoFunction."""


@dataclass(frozen=True)
class Target:
    """`called_as` is our call as a user would write it. A script or a notebook has none."""

    function: Function
    called_as: str = ""

    @property
    def needs_question(self) -> bool:
        first = _first_parameter(self.function)
        return first is not None and first.default is first.empty and first.kind is not first.VAR_POSITIONAL

    @property
    def ignored_the_question(self) -> bool:
        return not (self.called_as or console.was_asked or getattr(self.function, "takes_arguments", False))


def add_to_path(file: Path) -> None:
    """What `python FILE` and `python -m PACKAGE.FILE` would be able to import."""
    user_code.agent_folders.add(file.parent)
    sys.path[:0] = dict.fromkeys(map(str, (file.parent, _package_root(file))))
    sys.path.append(str(Path.cwd()))
    sys.argv = [str(file)]


def load(file: Path, name: str) -> Target:
    """`name` is a function, an agent, `object.method`, or `Class.method` of a class that needs no arguments.

    With no name, the file itself is the agent, and none of it runs yet.
    """
    if not name:
        package = ".".join(file.relative_to(_package_root(file)).parts[:-1])
        return Target(_notebook(file) if file.suffix == ".ipynb" else Script(file, package))
    found: Any = SimpleNamespace(**_notebook(file).run()) if file.suffix == ".ipynb" else _import(file)
    for part in name.split("."):
        if inspect.isclass(found) and inspect.isfunction(inspect.getattr_static(found, part, None)):
            found = _instance(found)
        found = getattr(found, part, None)
    if way := usual_way(found, name):
        return Target(_from_its_line(way.ask, file, name), way.shown)
    if not callable(found):
        raise CannotAskError("no_function" if found is None else "no_agent", name)
    parameters = list(inspect.signature(found).parameters.values())
    for extra in parameters[1:]:
        if extra.default is extra.empty and extra.kind not in (extra.VAR_POSITIONAL, extra.VAR_KEYWORD):
            raise CannotAskError("more_arguments", extra.name)
    return Target(found, f"{name}({'question' if _first_parameter(found) else ''})")


def forget_users_modules() -> None:
    for name, file in _module_files():
        if user_code.is_users(file) and file.endswith(".py"):
            # Its package too, which keeps hold of it and may have no file of its own.
            while name:
                sys.modules.pop(name, None)
                name = name.rpartition(".")[0]


def import_libraries(names: list[str], environment: Mapping[str, str]) -> None:
    """Those that the first run imported on its way, which every later run would otherwise import again."""
    before = dict(os.environ)
    os.environ.update(environment)
    for name in names:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    for name in environment:
        os.environ.pop(name, None)
    os.environ.update(before)


def libraries(among: Collection[str]) -> list[str]:
    return [name for name, file in _module_files() if name in among and not user_code.is_users(file)]


def ask(target: Target, question: str) -> str:
    """`input()` gives the question, unless a function takes it. What is printed stands in for a result of None."""
    is_passed = bool(target.called_as and _first_parameter(target.function))
    console.begin("" if is_passed else question)
    try:
        result = _finished(_with_question(target.function, question)())
    except BaseException:
        # What happens after the agent has come back for a second question is our doing.
        if console.answer is None:
            raise
    if console.answer is not None:
        return console.answer
    return console.printed() if result is None else answer_text(result)


def _finished(result: Any) -> Any:
    """An answer that is streamed is joined."""
    if isinstance(result, Awaitable | AsyncIterable):
        import asyncio

        # Not `asyncio.run`, which goes on to wait for threads that the agent has given up on.
        return asyncio.new_event_loop().run_until_complete(_awaited(result))
    return "".join(map(answer_text, result)) if isinstance(result, Iterator) else result


async def _awaited(result: Awaitable[Any] | AsyncIterable[Any]) -> Any:
    if isinstance(result, Awaitable):
        return await result
    return "".join([answer_text(piece) async for piece in result])


def _from_its_line(ask: Callable[[str], Any], file: Path, name: str) -> Function:
    """Asks as if from the line that makes the agent, so that what happens inside a framework has a line to point to."""
    lines = enumerate(linecache.getlines(str(file)))
    index = max((index for index, line in lines if re.match(rf"\s*{name}\s*[:=]", line)), default=0)
    source = "\n" * index + "lambda question: answer_in(finished(ask(question)))"
    function: Function = eval(
        compile(source, file, "eval"), {"ask": ask, "finished": _finished, "answer_in": answer_in}
    )
    return function


def _notebook(file: Path) -> Notebook:
    try:
        return Notebook(file)
    except (ValueError, LookupError, TypeError):
        raise CannotAskError("no_notebook", file.name) from None


def _instance(owner: type) -> object:
    try:
        return owner()
    except TypeError as error:
        if user_code.raised_at(error):
            raise
        raise CannotAskError("needs_arguments", owner.__name__) from None


def _module_files() -> list[tuple[str, str]]:
    # Read without waking a module that loads lazily.
    files = [(name, inspect.getattr_static(module, "__file__", None)) for name, module in list(sys.modules.items())]
    return [(name, file) for name, file in files if isinstance(file, str)]


def _with_question(function: Function, question: str) -> Callable[[], Any]:
    first = _first_parameter(function)
    if first is None or not question:
        return function
    if first.kind is first.KEYWORD_ONLY:
        return functools.partial(function, **{first.name: question})
    return functools.partial(function, question)


def _first_parameter(function: Function) -> inspect.Parameter | None:
    parameters = inspect.signature(function).parameters.values()
    return next((parameter for parameter in parameters if parameter.kind is not parameter.VAR_KEYWORD), None)


def _package_root(file: Path) -> Path:
    return next(folder for folder in file.parents if not (folder / "__init__.py").exists())


def _import(file: Path) -> Any:
    parts = file.relative_to(_package_root(file)).with_suffix("").parts
    if len(parts) > 1:
        return importlib.import_module(".".join(parts))
    name = f"{file.stem}_agent" if file.stem in sys.modules else file.stem
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
