"""The limit on work. An attempt is the unit: each makes at most two events."""

from ..bad_input import InputError
from ..locales import Message, say

MAX_ATTEMPTS = 5_000_000


class Allowance:
    """The attempts that one piece of work, of one or several simulations, may still make."""

    __slots__ = ("left", "limit")

    def __init__(self, limit: int = MAX_ATTEMPTS) -> None:
        self.limit = self.left = limit

    def require(self, attempts: float, advice: Message) -> None:
        """Refuse before starting when the first attempts alone are too many."""
        if attempts > self.left:
            raise InputError(say("storm.input.too_much", attempts=round(attempts), most=self.limit, advice=advice))

    def used_up(self, advice: Message) -> InputError:
        return InputError(say("storm.input.stopped", most=self.limit, advice=advice))
