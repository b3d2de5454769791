import itertools

from engine.lab import Job
from engine.simulation import Stopped

PATIENCE = 30


def endless(progress):
    for _ in itertools.count():
        progress(0.5)


def test_an_endless_job_lets_another_finish_and_can_be_stopped():
    long = Job(endless)
    try:
        assert Job(lambda _: "done").future.result(PATIENCE) == "done"
    finally:
        long.stop()
    assert isinstance(long.future.exception(PATIENCE), Stopped)


def test_a_job_that_fails_hands_over_its_error_and_frees_the_seat():
    assert isinstance(Job(lambda _: 1 / 0).future.exception(PATIENCE), ZeroDivisionError)
    assert Job(lambda _: 1).future.result(PATIENCE) == 1
