"""The line to the parent process."""

import itertools
import os
from _thread import RLock

from . import messages
from .messages import Instruction, Timed
from .virtual_time import scheduler


class Parent:
    def __init__(self) -> None:
        """Takes over the standard streams, so that nothing which the agent prints or reads gets in between."""
        self.incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)
        self.lock = RLock()
        self.ids = itertools.count(1)
        self.origin = 0.0
        self.questions_asked = 0
        self.owner = os.getpid()
        self._is_asking = False

    @property
    def is_listening(self) -> bool:
        """Not to a process that the agent itself has forked."""
        return os.getpid() == self.owner

    def tell(self, message: object) -> None:
        with self.lock:
            messages.write(self._outgoing, Timed(scheduler.now - self.origin, message))

    def ask(self, question: object) -> Instruction:
        with self.lock, scheduler.holding():
            if self._is_asking:
                return Instruction()  # A finalizer ran in the middle of a question. Its answer is the default: no.
            self._is_asking = True
            try:
                self.questions_asked += 1
                self.tell(question)
                answer = messages.read(self.incoming)
            finally:
                self._is_asking = False
        if not isinstance(answer, Instruction) or answer.stop:
            scheduler.stop("stopped")
        assert isinstance(answer, Instruction)
        return answer


parent = Parent()
