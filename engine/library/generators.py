"""A generator does nothing until it is asked for an item, so an attempt has to ask for the first."""

from collections.abc import AsyncGenerator, Generator
from typing import Any


def start(generator: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """Runs it up to its first item, and returns a generator of all its items."""
    try:
        return StartedGenerator(next(generator), generator)
    except StopIteration:
        return generator


async def start_async(generator: AsyncGenerator[Any, Any]) -> AsyncGenerator[Any, Any]:
    try:
        return StartedAsyncGenerator(await anext(generator), generator)
    except StopAsyncIteration:
        return generator


class StartedGenerator(Generator[Any, Any, Any]):
    """Unlike `itertools.chain`, it passes on `close`, which is what lets go of a stream's connection."""

    def __init__(self, first: object, rest: Generator[Any, Any, Any]) -> None:
        self._fetched, self._rest = [first], rest

    def send(self, value: Any) -> Any:
        return self._fetched.pop() if self._fetched else self._rest.send(value)

    def throw(self, *error: Any) -> Any:
        self._fetched.clear()
        return self._rest.throw(*error)


class StartedAsyncGenerator(AsyncGenerator[Any, Any]):
    def __init__(self, first: object, rest: AsyncGenerator[Any, Any]) -> None:
        self._fetched, self._rest = [first], rest

    async def asend(self, value: Any) -> Any:
        return self._fetched.pop() if self._fetched else await self._rest.asend(value)

    async def athrow(self, *error: Any) -> Any:
        self._fetched.clear()
        return await self._rest.athrow(*error)

    async def aclose(self) -> None:
        self._fetched.clear()
        await self._rest.aclose()
