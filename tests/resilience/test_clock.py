import asyncio
import contextvars
import gc
import signal

import pytest

from engine.agent import Agent
from engine.resilience import run_in_virtual_time
from engine.resilience.clock import DeadlockError
from engine.scenario import Scenario


async def waits_for_ever(log):
    try:
        await asyncio.Event().wait()
    finally:
        log.append("cleaned up")


def test_a_deadlock_is_named_and_its_tasks_clean_up():
    log = []
    with pytest.raises(DeadlockError):
        run_in_virtual_time(waits_for_ever(log))
    assert log == ["cleaned up"]


def test_a_task_that_outlives_the_run_is_cancelled():
    log = []

    async def main():
        log.append(asyncio.create_task(waits_for_ever(log)))
        await asyncio.sleep(1)
        return asyncio.get_running_loop()

    assert run_in_virtual_time(main()).is_closed()
    assert log[0].cancelled() and log[1] == "cleaned up"


def test_a_task_keeps_its_context_and_name():
    user, context = contextvars.ContextVar("user"), contextvars.Context()
    context.run(user.set, "ann")

    async def who():
        return user.get(), asyncio.current_task().get_name(), asyncio.get_running_loop().is_running()

    async def main():
        return await asyncio.create_task(who(), name="lookup", context=context)

    assert run_in_virtual_time(main()) == ("ann", "lookup", True)


def test_a_cancelled_timer_does_not_move_the_clock():
    async def main():
        loop = asyncio.get_running_loop()
        loop.call_later(1, pytest.fail).cancel()
        await asyncio.sleep(2)
        return loop.time()

    assert run_in_virtual_time(main()) == 2


def test_an_endless_sleep_ends_by_a_timeout_or_is_a_deadlock():
    with pytest.raises(TimeoutError):
        run_in_virtual_time(asyncio.wait_for(asyncio.sleep(float("inf")), 2))
    with pytest.raises(DeadlockError):
        run_in_virtual_time(asyncio.sleep(float("inf")))


def test_it_runs_inside_a_notebooks_loop_and_gives_that_back():
    async def cell():
        outer = asyncio.get_running_loop(), asyncio.current_task()
        result = run_in_virtual_time(asyncio.sleep(3600, "done"))
        with pytest.raises(DeadlockError):
            run_in_virtual_time(waits_for_ever([]))
        given_back = (asyncio.get_running_loop(), asyncio.current_task()) == outer
        return await asyncio.sleep(0, (result, given_back))

    assert asyncio.run(cell()) == ("done", True)


@pytest.mark.parametrize("event", [0, 1, 5, 12, 20])
def test_ctrl_c_at_any_moment_is_one_quiet_keyboard_interrupt(event, caplog, recwarn):
    heard = []

    def press(what):
        if len(heard) == event:
            signal.raise_signal(signal.SIGINT)
        heard.append(what)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            Agent(Scenario()).run(listener=press)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    gc.collect()
    assert [record for record in caplog.records if record.name == "asyncio"] == []
    assert [warning for warning in recwarn if "never awaited" in str(warning.message)] == []
