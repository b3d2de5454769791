"""Imports the user's agent, and asks it the question."""

import contextlib
import functools
import importlib
import importlib.util
import inspect
import sys
from collections.abc import AsyncIterable, Awaitable, Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from . import user_code
from .patching import Function
from .values import answer_text


class NoSuchFunctionError(Exception):
    """Has the name of a class, if that could not be made without arguments."""


def add_to_path(file: Path) -> None:
    """What `python FILE` and `python -m PACKAGE.FILE` would be able to import."""
    user_code.agent_folders.add(file.parent)
    sys.path[:0] = dict.fromkeys(map(str, (file.parent, _package_root(file))))
    sys.path.append(str(Path.cwd()))
    sys.argv = [str(file)]


def load(file: Path, name: str) -> Function:
    """`name` is a function, `object.method`, or `Class.method` of a class that needs no arguments."""
    found: Any = _import(file)
    for part in name.split("."):
        if inspect.isclass(found) and inspect.isfunction(inspect.getattr_static(found, part, None)):
            found = _instance(found)
        found = getattr(found, part, None)
    if not callable(found):
        raise NoSuchFunctionError
    function: Function = found
    return function


def forget_users_modules() -> None:
    for name, file in _module_files():
        if user_code.is_users(file) and file.endswith(".py"):
            # Its package too, which keeps hold of it and may have no file of its own.
            while name:
                sys.modules.pop(name, None)
                name = name.rpartition(".")[0]


def import_libraries(names: list[str]) -> None:
    """Those that the first run imported on its way, which every later run would otherwise import again."""
    for name in names:
        with contextlib.suppress(Exception):
            importlib.import_module(name)


def libraries(among: Collection[str]) -> list[str]:
    return [name for name, file in _module_files() if name in among and not user_code.is_users(file)]


def needs_question(function: Function) -> bool:
    first = _first_parameter(function)
    return first is not None and first.default is first.empty and first.kind is not first.VAR_POSITIONAL


def ask(function: Function, question: str) -> str:
    """An answer that is streamed is joined."""
    result = _with_question(function, question)()
    if isinstance(result, Awaitable | AsyncIterable):
        import asyncio

        # Not `asyncio.run`, which goes on to wait for threads that the agent has given up on.
        return asyncio.new_event_loop().run_until_complete(_awaited(result))
    return "".join(map(answer_text, result)) if isinstance(result, Iterator) else answer_text(result)


async def _awaited(result: Awaitable[Any] | AsyncIterable[Any]) -> str:
    if isinstance(result, Awaitable):
        return answer_text(await result)
    return "".join([answer_text(piece) async for piece in result])


def _instance(owner: type) -> object:
    try:
        return owner()
    except TypeError as error:
        if user_code.raised_at(error):
            raise
        raise NoSuchFunctionError(owner.__name__) from None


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
