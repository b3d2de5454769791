"""The way into a class: its code, the limit on guessing one, and the address at which phones can reach the app."""

import math
import re
import secrets
import sqlite3
import unicodedata
from collections.abc import Callable
from ipaddress import ip_address
from urllib.parse import urlsplit

from ..inputs import InputError, quote
from ..text import say

# Digits only: they are typed alike on a Korean keyboard and an English one.
CODE_DIGITS = 6
WINDOW_SECONDS = 60
MOST_WRONG_PER_SEAT = 5
MOST_WRONG_PER_ADDRESS = 30


def new_code(database: sqlite3.Connection) -> str:
    taken = {code for (code,) in database.execute("SELECT code FROM classes")}
    while (code := f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}") in taken:
        pass
    return code


def code_in(text: str) -> str:
    """The code as someone typed it, perhaps in groups or in full-width digits. Raises InputError."""
    digits = re.sub(r"[\s\-.\u200b]", "", unicodedata.normalize("NFKC", text))
    if not re.fullmatch(rf"[0-9]{{{CODE_DIGITS}}}", digits):
        raise InputError(say("classroom.not_a_code", text=quote(text), digits=CODE_DIGITS))
    return digits


def grouped(code: str) -> str:
    return f"{code[: CODE_DIGITS // 2]} {code[CODE_DIGITS // 2 :]}"


def check_may_try(database: sqlite3.Connection, code: str, seat: str, address: str, now: float) -> None:
    """Raises InputError after too many wrong codes, whether this one is right or not.

    A school has one address for everybody, so an address's limit never keeps it from a class that it is already in,
    and a whole room that copies one stale code has made one guess.
    """
    database.execute("DELETE FROM wrong_codes WHERE tried_at <= ?", (now - WINDOW_SECONDS,))
    limits = [("seat", seat, MOST_WRONG_PER_SEAT)]
    if not database.execute("SELECT 1 FROM members WHERE code = ? AND address = ?", (code, address)).fetchone():
        limits.append(("address", address, MOST_WRONG_PER_ADDRESS))
    for column, value, most in limits:
        query = f"SELECT count(DISTINCT code), min(tried_at) FROM wrong_codes WHERE {column} = ?"
        count, first = database.execute(query, (value,)).fetchone()
        if count >= most:
            raise InputError(say("classroom.too_many_tries", seconds=math.ceil(first + WINDOW_SECONDS - now)))


def note_wrong_code(database: sqlite3.Connection, code: str, seat: str, address: str, now: float) -> None:
    database.execute("INSERT INTO wrong_codes VALUES (?, ?, ?, ?)", (code, seat, address, now))


_EVERY_NETWORK = (None, "", "0.0.0.0", "::")


def reachable_url(url: str, listening_on: str | None, own_address: Callable[[], str | None]) -> str | None:
    """`url` is the teacher's, and may say localhost. None if no other device can connect."""
    parts = urlsplit(url)
    if not _is_local(parts.hostname):
        return url
    host = own_address() if listening_on in _EVERY_NETWORK else listening_on
    if host is None or _is_local(host):
        return None
    netloc = (f"[{host}]" if ":" in host else host) + (f":{parts.port}" if parts.port else "")
    return parts._replace(netloc=netloc).geturl()


def _is_local(host: str | None) -> bool:
    if host in _EVERY_NETWORK:
        return True
    try:
        return ip_address(str(host)).is_loopback
    except ValueError:
        return str(host).rpartition(".")[2] == "localhost"
