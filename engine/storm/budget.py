"""A retry budget: retries are paid for by successes."""

from .settings import BudgetSettings

# Ten successes at 0.1 add up to 0.999…, and must buy a retry.
ROUNDING = 1e-9


class Budget:
    def __init__(self, settings: BudgetSettings) -> None:
        self._ratio = settings.ratio
        self._tokens = self._most = settings.tokens

    def earn(self) -> None:
        self._tokens = min(self._most, self._tokens + self._ratio)

    def spend(self) -> bool:
        """Take a token for one retry, if there is one."""
        if self._tokens < 1 - ROUNDING:
            return False
        self._tokens -= 1
        return True
