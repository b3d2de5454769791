"""The format of the file of classes. It holds no name, and nothing that gives away a visit or a network address."""

import hashlib
import hmac
import secrets

from ..store import FileFormat

_SCHEMA = (
    # `moves` counts what the teacher has changed, `activity` what the students have. Screens watch the two.
    """CREATE TABLE classes (
        code TEXT PRIMARY KEY,
        expires_at REAL NOT NULL,
        lesson TEXT NOT NULL,
        step TEXT NOT NULL,
        moves INTEGER NOT NULL DEFAULT 0,
        activity INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE members (
        seat TEXT PRIMARY KEY,
        code TEXT NOT NULL,
        address TEXT NOT NULL,
        is_teacher INTEGER NOT NULL,
        roaming INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID""",
    "CREATE INDEX members_by_class ON members (code)",
    # `round` is the vote that is open, from 1. `revealed` is how many rounds the class has been shown.
    """CREATE TABLE polls (
        code TEXT NOT NULL,
        lesson TEXT NOT NULL,
        round INTEGER NOT NULL DEFAULT 1,
        revealed INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (code, lesson)
    ) WITHOUT ROWID""",
    # `choice` is a letter. Its `text`, and the number of `choices` offered, find it again after a lesson is edited.
    """CREATE TABLE votes (
        code TEXT NOT NULL,
        lesson TEXT NOT NULL,
        round INTEGER NOT NULL,
        seat TEXT NOT NULL,
        choice TEXT NOT NULL,
        text TEXT,
        choices INTEGER,
        PRIMARY KEY (code, lesson, round, seat)
    ) WITHOUT ROWID""",
    """CREATE TABLE passes (
        code TEXT NOT NULL,
        challenge TEXT NOT NULL,
        seat TEXT NOT NULL,
        PRIMARY KEY (code, challenge, seat)
    ) WITHOUT ROWID""",
    "CREATE TABLE wrong_codes (code TEXT NOT NULL, seat TEXT NOT NULL, address TEXT NOT NULL, tried_at REAL NOT NULL)",
    """CREATE TRIGGER delete_class AFTER DELETE ON classes BEGIN
        DELETE FROM members WHERE code = OLD.code;
        DELETE FROM polls WHERE code = OLD.code;
        DELETE FROM votes WHERE code = OLD.code;
        DELETE FROM passes WHERE code = OLD.code;
    END""",
)
_FROM_VERSION_1 = (
    # Its hashes of addresses had no key. They served only the limit on guessing codes, which starts afresh.
    "UPDATE members SET address = ''",
    "DELETE FROM wrong_codes",
    "ALTER TABLE votes ADD COLUMN text TEXT",
    "ALTER TABLE votes ADD COLUMN choices INTEGER",
)
CLASSES_FORMAT = FileFormat(b"RsCl", 2, _SCHEMA, upgrades=(_FROM_VERSION_1,))

_ADDRESS_KEY = secrets.token_bytes(32)


def seat_of(visit: str) -> str:
    """A visit's id is its secret, so whoever reads the file must not learn it."""
    return hashlib.sha256(visit.encode()).hexdigest()[:32]


def hidden(address: str) -> str:
    """There are so few IPv4 addresses that a reader could hash them all, with any salt that the file held.

    So the key never leaves this process's memory, and each copy of the app counts an address's guesses by itself.
    """
    return hmac.new(_ADDRESS_KEY, address.encode(), "sha256").hexdigest()[:32]
