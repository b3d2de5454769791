"""A run on the real clock. It has a thread of its own, so that it can be watched and stopped from another."""

import asyncio
import contextlib
import copy
import importlib
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, wait
from dataclasses import replace
from functools import partial

from ..agent import Agent, LiveTool
from ..scenario import MAX_ROWS, TEAMS, Scenario, ScenarioTrace
from ..text import Message, say
from ..trace import Listener, Row, Trace
from . import settings
from .chat import ConnectionTest, try_server
from .model import LiveModel

SEARCH_TOOL = "search_web"
# The hourly cap counts runs, and a visitor's settings could otherwise make one run cost thousands of requests.
MOST_REQUESTS = 200
# Each worker may begin a few more rows before a stop takes effect.
MOST_ROWS = MAX_ROWS - 500
# On Windows, Ctrl+C cannot interrupt a wait for a lock. It is noticed between two short ones.
WAKE_SECONDS = 0.2


def can_search(scenario: Scenario) -> bool:
    """A custom tool of the same name is the user's own, and takes no query."""
    return any(SEARCH_TOOL in tools for tools in TEAMS.get(scenario.story, {}).values())


def check_connection() -> ConnectionTest:
    """Blocks. It counts as a run, and raises InputError where a run would."""
    server = settings.model_server()

    settings.count_model_run()
    return asyncio.run(try_server(server))


class LiveRun:
    """It starts at once. Raises InputError if the model is not set up, or has had its runs for the hour."""

    def __init__(
        self, scenario: Scenario, *, search: bool = False, model: bool = False, listener: Listener | None = None
    ) -> None:
        self._listener = listener
        self.time_limit = settings.run_seconds()
        self._model = _live_model(scenario) if model else None
        live_tools = {SEARCH_TOOL: _live_search(scenario)} if search and can_search(scenario) else {}
        self._agent = Agent(scenario, model=self._model, live_tools=live_tools)
        if "run_pandas" in self._agent.story.tools:
            # Imported in mid-run, it would hold up every worker and could make one time out.
            importlib.import_module("pandas")
        self._requests = 0
        self._silence = _SilenceWatch(settings.request_seconds(), self._stop_for_silence)
        self._stop: Future[Message] = Future()
        self._begun: Future[tuple[ScenarioTrace, float]] = Future()
        self._ended: Future[ScenarioTrace] = Future()
        threading.Thread(target=asyncio.run, args=(self._run(),), name="live run", daemon=True).start()

    @property
    def ended(self) -> bool:
        return self._ended.done()

    def result(self, timeout: float | None = None) -> ScenarioTrace:
        """Waits for the end."""
        give_up = time.monotonic() + (math.inf if timeout is None else timeout)
        while not self.ended and (left := give_up - time.monotonic()) > 0:
            wait([self._ended], min(left, WAKE_SECONDS))
        return self._ended.result(0)

    def stop(self) -> None:
        self._stop_because(say("live.stopped.by_hand"))

    def so_far(self) -> ScenarioTrace:
        """A copy of the trace as it stands, in which a running row lasts until now."""
        if self.ended:
            return self.result()
        trace, origin = self._begun.result()
        rows = [copy.copy(row) for row in list(trace.rows)]
        now = time.monotonic() - origin
        for row in rows:
            if row.outcome == "running":
                row.duration = max(0.0, now - row.start)
        return replace(trace, rows=rows, duration=now, reports=list(trace.reports), effects=list(trace.effects))

    async def _run(self) -> None:
        asyncio.get_running_loop().call_later(self.time_limit, self._stop_at_the_limit)
        try:
            trace = await self._agent.answer_until(asyncio.wrap_future(self._stop), listener=self._hear)
        except Exception as bug:
            # Whoever waits for the result must not wait for ever.
            self._ended.set_exception(bug)
        else:
            self._ended.set_result(trace)
        if self._model:
            await self._model.chat.close()

    def _hear(self, event: Trace | Row) -> None:
        if self._listener:
            self._listener(event)
        if isinstance(event, Row) and event.layer == "model":
            self._silence.hear(event)
        if isinstance(event, ScenarioTrace) and not self._begun.done():
            self._begun.set_result((event, time.monotonic()))
        elif isinstance(event, Row) and event.outcome == "running":
            self._requests += event.layer == "model"
            if self._requests > MOST_REQUESTS or event.id > MOST_ROWS:
                self._stop_because(say("live.stopped.too_large", requests=MOST_REQUESTS, rows=MOST_ROWS))

    def _stop_at_the_limit(self) -> None:
        why = say("live.stopped.out_of_time", seconds=self.time_limit)
        if seconds := self._silence.seconds:
            why = say("text.sentences", parts=(why, say("live.stopped.waiting", seconds=seconds)))
        self._stop_because(why)

    def _stop_for_silence(self) -> None:
        self._stop_because(say("live.stopped.silent", seconds=self._silence.seconds))

    def _stop_because(self, why: Message) -> None:
        # The first reason stands.
        with contextlib.suppress(InvalidStateError):
            self._stop.set_result(why)


def _live_model(scenario: Scenario) -> LiveModel:
    server = settings.model_server()

    model = LiveModel(scenario, server)
    settings.count_model_run()
    return model


def _live_search(scenario: Scenario) -> LiveTool:
    from .search import search_live  # Only a run that searches pays for importing ddgs.

    return partial(search_live, scenario)


class _SilenceWatch:
    """Spares the workers from each waiting out its timeouts at a server that has stopped answering.

    Calls `give_up` when a request has timed out, and the server then leaves the next ones unanswered too.

    The silence must have lasted 1.5 times `request_seconds`, and the first retry gets at least half of them.
    """

    def __init__(self, request_seconds: float, give_up: Callable[[], None]) -> None:
        self._request_seconds, self._give_up = request_seconds, give_up
        self._open_requests = 0
        self._waiting_since: float | None = None
        self._timed_out = False
        self._timer: asyncio.TimerHandle | None = None

    @property
    def seconds(self) -> int:
        """How long the run has waited for the server since its last reply. 0 if nothing waits for it."""
        return round(time.monotonic() - self._waiting_since) if self._waiting_since else 0

    def hear(self, request: Row) -> None:
        """Call it on the run's loop, as each of the model's rows starts and ends."""
        if request.outcome == "running":
            self._open_requests += 1
            self._waiting_since = self._waiting_since or time.monotonic()
            if self._timed_out and not self._timer:
                grace = max(self._request_seconds / 2, 1.5 * self._request_seconds - self.seconds)
                self._timer = asyncio.get_running_loop().call_later(grace, self._end_grace)
            return
        self._open_requests -= 1
        # Its parent's timeout cancels a request. A 504, which has a note, is a reply.
        self._timed_out = request.error in ("TimeoutError", "CancelledError") and not request.note
        if not self._timed_out:
            self._waiting_since = time.monotonic() if self._open_requests else None
            if self._timer:
                self._timer.cancel()
                self._timer = None

    def _end_grace(self) -> None:
        self._timer = None
        # With no request open, the run is in a wait that its scenario asked for.
        if self._open_requests:
            self._give_up()
