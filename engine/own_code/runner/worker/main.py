"""The worker's life: patch, import the agent once, then play one run for each order.

Every run starts from a freshly imported agent, or a cache filled by one run would hide the faults of the next. Where
it is safe that is a fork. Elsewhere the user's modules are imported again, and a worker that cannot be cleaned ends.
If the import starts threads, the next worker is told what to `preload`, and imports the agent after each fork.
"""

import gc
import math
import os
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from . import clients, files, frameworks, guard, messages, real_io, scope, target, user_code, virtual_time, windows
from .console import console
from .instrument import instrumenter
from .messages import Answered, AskedAgain, Ended, Idle, Load, Loaded, NoFunction, Play, Ready, Started
from .parent import parent
from .target import Target
from .tools import Tools
from .virtual_time import scheduler
from .watchdog import watchdog

BACKGROUND_SECONDS = 120
AWAKE_SECONDS = 60


def serve() -> NoReturn:
    parent.tell(Ready(list(sys.version_info[:2])))
    settings = messages.read(parent.incoming)
    if not isinstance(settings, Load):
        watchdog.leave()
    _install(settings)
    target.add_to_path(Path(settings.file))
    if settings.preload is None:
        _serve_after_import(settings)
    else:
        target.import_libraries(settings.preload, {})
        parent.tell(Loaded())
        for order in _orders():
            order.libraries = []
            _play_in_fork(lambda: _load(settings, is_first=False), order, settings.question)
    watchdog.leave()


def _serve_after_import(settings: Load) -> None:
    # Importing a framework makes many objects and little garbage, so collecting meanwhile is wasted time.
    gc.disable()
    loaded = _load(settings, is_first=settings.is_first)
    gc.freeze()
    gc.enable()
    # macOS's system libraries crash after a fork, and threads that the import started would be missing from it.
    may_fork = settings.fork and sys.platform == "linux" and hasattr(os, "fork")
    has_threads = threading.active_count() > 1
    # A database that the import opened has to be opened again: SQLite on its scratch copy, a server's anew.
    forks = may_fork and not (has_threads or files.has_open_database() or guard.Connections.may_be_open)
    # No other library is imported ahead of the agent, which may first set the variables that it reads.
    standard = [name for name in list(sys.modules) if name.partition(".")[0] in sys.stdlib_module_names]
    parent.tell(replace(_described(loaded), preload=standard if may_fork and has_threads else None))
    for number, order in enumerate(_orders()):
        if forks:
            _play_in_fork(lambda: loaded, order, settings.question)
            continue
        _play(_load(settings, is_first=False) if number else loaded, order, settings.question, is_last=False)
        target.forget_users_modules()


def _described(agent: Target) -> Loaded:
    makes_tools = not sys.modules.keys().isdisjoint({"mcp", *frameworks.INSTALLERS})
    return Loaded(
        tools=instrumenter.definitions(),
        offered=instrumenter.offered,
        defined=sorted(instrumenter.defined),
        may_gain_tools=instrumenter.imports_later or makes_tools or not agent.called_as,
        needs_question=agent.needs_question,
        ignores_question=agent.ignored_the_question,
        called_as=agent.called_as,
    )


def _orders() -> Iterator[Play]:
    while message := messages.read(parent.incoming):
        if isinstance(message, Play):  # Anything else is an instruction for a run that died before it could read it.
            yield message


def _install(settings: Load) -> None:
    for part in (virtual_time, scope, real_io, guard, windows, clients, instrumenter, console):
        part.install()
    files.install(settings.scratch_folder)
    console.has_keyboard = settings.has_keyboard
    instrumenter.discovers = not settings.tools
    instrumenter.wanted = {*(settings.tools or settings.reads), *settings.writes}
    Tools.writes, Tools.reads = frozenset(settings.writes), frozenset(settings.reads)
    Tools.writes_never_act = settings.offline and bool(settings.writes)
    if settings.offline:
        clients.models.go_offline()
    scheduler.this_thread.virtual, scheduler.stop = True, _stop
    if hasattr(os, "register_at_fork"):
        # A process that the agent forks has none of the other threads to take turns with.
        os.register_at_fork(after_in_child=lambda: setattr(scheduler.this_thread, "virtual", False))
    watchdog.start()


def _load(settings: Load, *, is_first: bool) -> Target:
    watchdog.limit, Tools.replayed, Tools.is_first_run = settings.limit, frozenset(), is_first
    if Tools.writes_never_act or not is_first:
        files.scratch.begin("import")
    try:
        return target.load(Path(settings.file), settings.function)
    except target.CannotAskError as error:
        parent.tell(NoFunction(error.args[0], error.args[1], sorted(instrumenter.defined)))
        watchdog.leave()
    except BaseException as error:
        _end(_crash(error), is_last=True)
        raise
    finally:
        watchdog.limit = math.inf


def _play_in_fork(load: Callable[[], Target], order: Play, question: str) -> None:
    with scheduler.real_time():
        if order.libraries and not files.scratch.folder:
            files.scratch.begin("import")
        target.import_libraries(order.libraries, order.environment)
        files.flush()
        gc.freeze()  # Or each run's first collection would copy every page of the heap.
        with scheduler.mutex, scope.sending():
            child = os.fork()
        if child == 0:
            parent.owner, scheduler.this_thread.virtual = os.getpid(), True
            real_io.disown_children()
            watchdog.start()
            if Tools.writes_never_act or not order.is_first:
                files.scratch.begin("run", inherits=True)
            _play(load(), order, question, is_last=True)
        watchdog.has_forked = True
        os.waitpid(child, 0)
        watchdog.has_forked = False
    parent.tell(Idle())


def _play(agent: Target, order: Play, question: str, *, is_last: bool) -> None:
    Tools.replayed, Tools.known, Tools.is_first_run = frozenset(order.replayed), frozenset(order.known), order.is_first
    parent.origin, scheduler.horizon, scheduler.fault_met = scheduler.now, scheduler.now + order.horizon, False
    watchdog.limit = order.limit
    virtual_time.set_to_real_date()
    random.seed(order.seed)
    modules, variables = set(sys.modules), dict(os.environ)
    parent.tell(Started())
    ended = _ask(agent, question)
    if order.again_after is not None:
        parent.tell(AskedAgain(ended))
        _let_time_pass(order.again_after, order.horizon)
        ended = _ask(agent, question)
    scope.run_exit_handlers()
    if order.is_first:
        ended.libraries, ended.loaded = target.libraries(sys.modules.keys() - modules), _described(agent)
        ended.environment = dict(os.environ.items() - variables.items())
    _end(ended, is_last=is_last)


def _ask(agent: Target, question: str) -> Ended:
    try:
        answer = target.ask(agent, question)
    except BaseException as error:
        return _crash(error)
    parent.tell(Answered(answer))
    virtual_time.let_background_work_finish(BACKGROUND_SECONDS)
    return Ended("answered")


def _let_time_pass(seconds: float, horizon: float) -> None:
    """Most of it in one jump, or a thread that wakes every second would have to do so thousands of times."""
    scheduler.horizon = scheduler.now + seconds + horizon
    scheduler.now += max(0, seconds - AWAKE_SECONDS)
    time.sleep(min(seconds, AWAKE_SECONDS))


def _stop(ending: messages.Ending) -> None:
    main_frame = sys._current_frames().get(threading.main_thread().ident or 0)
    _end(Ended(ending, user_code.stack(main_frame)), is_last=True)


def _end(ended: Ended, *, is_last: bool) -> None:
    watchdog.limit = scheduler.horizon = scheduler.alarm = math.inf
    if ended.ending in ("answered", "crashed"):
        files.flush()
    # The lock is kept to the last, so that no other thread can report anything after the end.
    with parent.lock:
        parent.tell(ended)
        if is_last or scheduler.waiters or guard.Connections.tied_to_a_loop:
            watchdog.leave()
        real_io.kill_children()
        parent.tell(Idle())


def _crash(error: BaseException) -> Ended:
    places = user_code.raised_at(error)
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
        places += user_code.raised_at(error)
    return Ended("crashed", places, type(error).__name__, str(error))
