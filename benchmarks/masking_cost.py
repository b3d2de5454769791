"""Whether masking stays linear on text that is built to make its patterns backtrack."""

import sys
from functools import partial

from engine.text import redact

from .measure import least_cpu, verdict

SHORT, LONG = 4_000, 32_000
PIECES = (
    *(
        "token=",
        "token is ",
        "pw ",
        "비번은",
        "pw=.",
        '"',
        "1",
        "1111 ",
        "sk-",
        "eyJaaaaa-",
        "://a:",
        "key=",
        "bearer ",
    ),
    *("-----BEGIN ", "card 1", "a", "pw(", "cookie:", "token for ", "id/pw ", "pw a1", "order 1", "a_key=", "a_pwd_a="),
    *(".", "/a", "/hook", " /", "://", "a:@", "a:b", "?sig=", "host='a'", "auth=('", "authorization: a a=b,"),
    *(" --pw ", " -a", "mysql -", "login -p", "'--pw', '"),
)


def hard_text(piece: str, length: int) -> str:
    """The piece over and over, in a path and after a secret's name, with every sign that wakes a pattern."""
    many = piece * (length // 2 // len(piece))
    return f"a@b -x /{many} password {many}\n\n. password=hunter2"


def growth(piece: str) -> float:
    short, long = least_cpu(*(partial(redact, hard_text(piece, length)) for length in (SHORT, LONG)), rounds=2)
    return (long / LONG) / (short / SHORT)


def main() -> bool:
    worst, piece = max((growth(piece), piece) for piece in PIECES)
    return verdict(f"CPU a character at {LONG:,} characters over that at {SHORT:,} ({piece!r})", worst, at_most=2)


if __name__ == "__main__":
    sys.exit(not main())
