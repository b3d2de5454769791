"""The two ways in which the worker changes other people's code."""

import functools
import sys
from collections.abc import Callable
from importlib.machinery import ExtensionFileLoader, SourceFileLoader, SourcelessFileLoader
from types import MethodType, ModuleType
from typing import Any

from . import user_code

Function = Callable[..., Any]
Installers = dict[str, Callable[[Any], None]]


def patch(owner: object, name: str) -> Callable[[Function], None]:
    """Decorates the replacement of `owner.name`, which is handed the original as its first argument."""

    def apply(replacement: Function) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def method(*args: Any, **kwargs: Any) -> Any:
            return replacement(original, *args, **kwargs)

        # A class that keeps `sleep = time.sleep` must not gain a method, and a bound method is never bound again.
        setattr(owner, name, method if isinstance(owner, type) else MethodType(replacement, original))

    return apply


def after_import(installers: Installers, on_failure: Callable[[str, Exception], None]) -> None:
    """Hands each module to its installer as soon as it is imported. A library that is not used costs nothing."""

    def install(module: ModuleType) -> None:
        # The user may have a module of their own with a library's name.
        if module.__name__ in installers and not user_code.is_users_own(module):
            try:
                installers[module.__name__](module)
            except Exception as error:
                on_failure(module.__name__, error)

    def exec_module(original: Function, loader: object, module: ModuleType) -> None:
        original(loader, module)
        install(module)

    for name in installers.keys() & sys.modules.keys():
        install(sys.modules[name])
    for loader in (SourceFileLoader, SourcelessFileLoader, ExtensionFileLoader):
        patch(loader, "exec_module")(exec_module)
