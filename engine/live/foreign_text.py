"""Text from a web page or a model, made fit to keep."""

from ..text import redact, shortened

# A secret that straddles the cut is masked whole first.
_MARGIN = 500


def excerpt(text: str, longest: int) -> str:
    return shortened(redact(text[: longest + _MARGIN]).strip(), longest)


def one_line(text: str, longest: int) -> str:
    return excerpt(" ".join(text.split()), longest)
