"""The one error for anything that a user gave us and can correct."""

from .locales import Message, render
from .trace.redaction import redact


class InputError(ValueError):
    """Pages show `message` in the visitor's language; the command line prints it and exits with status 2."""

    def __init__(self, message: Message) -> None:
        # The message may quote the input, and the input may hold a secret.
        self.message = redact(message)
        super().__init__(render(self.message, "en"))
