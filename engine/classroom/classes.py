"""Starting, joining, leading and deleting classes, the votes on a lesson's prediction, and their summary."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..inputs import InputError
from ..lessons import Course, Lesson, course
from ..store import DatabaseFile, GroupCommit, data_folder
from ..text import Language, render, say, to_csv
from .file_format import CLASSES_FORMAT, hidden, seat_of
from .joining import check_may_try, code_in, grouped, new_code, note_wrong_code


@dataclass(frozen=True, slots=True)
class Member:
    """`choice` is this seat's vote in the open `round`. `revealed` is how many rounds the class has been shown."""

    seat: str
    code: str
    is_teacher: bool
    roaming: bool
    expires_at: float
    lesson: str
    step: str
    round: int
    revealed: int
    moves: int
    activity: int
    choice: str | None = None


def _find_member(database: sqlite3.Connection, seat: str) -> Member | None:
    found = database.execute(
        """SELECT code, is_teacher, roaming, expires_at, lesson, step, round, revealed, moves, activity
        FROM members JOIN classes USING (code) JOIN polls USING (code, lesson) WHERE seat = ?""",
        (seat,),
    ).fetchone()
    if found is None:
        return None
    code, is_teacher, roaming, *where_the_class_is = found
    member = Member(seat, code, bool(is_teacher), bool(roaming), *where_the_class_is)
    return replace(member, choice=_standing_vote(database, member))


def _count_students(database: sqlite3.Connection, code: str) -> int:
    (count,) = database.execute("SELECT count(*) FROM members WHERE code = ? AND NOT is_teacher", (code,)).fetchone()
    return int(count)


def _note_activity(database: sqlite3.Connection, code: str) -> None:
    database.execute("UPDATE classes SET activity = activity + 1 WHERE code = ?", (code,))


MOST_ROUNDS = 2


@dataclass(frozen=True)
class Poll:
    """`answered` counts the open round's votes. `tallies` has the votes by letter, for each round that may be shown."""

    answered: int = 0
    tallies: tuple[Counter[str], ...] = ()


@dataclass
class _Ballot:
    """`counted` becomes the seat's vote that stands, which is its first. It stays None if there is no such poll."""

    member: Member
    choice: str
    counted: str | None = None


def _cast(database: sqlite3.Connection, ballot: _Ballot) -> None:
    """It counts for the round that the student saw, even if the teacher has just moved on."""
    member = ballot.member
    choices = _choices(member.lesson)
    if ballot.choice in choices and not _standing_vote(database, member):
        database.execute(
            """REPLACE INTO votes SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 FROM polls JOIN members USING (code)
            WHERE code = ?1 AND lesson = ?2 AND round >= ?3 AND seat = ?4 AND NOT is_teacher""",
            (
                member.code,
                member.lesson,
                member.round,
                member.seat,
                ballot.choice,
                choices[ballot.choice],
                len(choices),
            ),
        )
    ballot.counted = _standing_vote(database, member)
    _note_activity(database, member.code)


def _standing_vote(database: sqlite3.Connection, member: Member) -> str | None:
    query = "SELECT choice, text, choices FROM votes WHERE code = ? AND lesson = ? AND round = ? AND seat = ?"
    vote = database.execute(query, (member.code, member.lesson, member.round, member.seat)).fetchone()
    return _letter_now(member.lesson, *vote) if vote else None


def _letter_now(lesson: str, letter: str, text: str | None, offered: int | None) -> str | None:
    """A teacher may edit a lesson after a vote. The vote follows its choice, and is void if that was removed."""
    choices = _choices(lesson)
    if choices.get(letter) != text and text in choices.values():
        return next(moved_to for moved_to in choices if choices[moved_to] == text)
    # With as many choices as before, other words in the same place are a rewording.
    is_there = letter in choices and (choices[letter] == text or offered in (None, len(choices)))
    return letter if is_there else None


def _choices(lesson: str) -> dict[str, str]:
    """Their texts by letter, as the lesson's file has them now."""
    found = course().lessons.get(lesson)
    choices = found.file.prediction.by_letter if found else {}
    return {letter: render(choice.message, "en") for letter, choice in choices.items()}


def _read_polls(database: sqlite3.Connection, member: Member, lesson: str | None = None) -> dict[str, Poll]:
    """By lesson, for one or for all. A round stays hidden until it is revealed or the class has left its lesson."""
    counts: dict[tuple[str, int], Counter[str]] = {}
    where, values = "WHERE code = ? AND lesson = coalesce(?, lesson)", (member.code, lesson)
    query = f"SELECT lesson, round, choice, text, choices, count(*) FROM votes {where} GROUP BY 1, 2, 3, 4, 5"
    for name, number, *vote, count in database.execute(query, values):
        if letter := _letter_now(name, *vote):
            counts.setdefault((name, number), Counter())[letter] += count
    polls = {}
    for name, rounds, revealed in database.execute(f"SELECT lesson, round, revealed FROM polls {where}", values):
        tallies = tuple(counts.get((name, number), Counter()) for number in range(1, rounds + 1))
        polls[name] = Poll(tallies[-1].total(), tallies[:revealed] if name == member.lesson else tallies)
    return polls


@dataclass(frozen=True)
class Overview:
    """`polls` is by lesson. `passes` counts the students who have passed each challenge, by its name."""

    students: int
    polls: dict[str, Poll]
    passes: dict[str, int]


def _read_overview(database: sqlite3.Connection, teacher: Member) -> Overview:
    query = "SELECT challenge, count(*) FROM passes WHERE code = ? GROUP BY challenge"
    passes = dict(database.execute(query, (teacher.code,)))
    polls = {teacher.lesson: Poll()} | _read_polls(database, teacher)
    return Overview(_count_students(database, teacher.code), polls, passes)


CLASSES_FILE = "classes.sqlite3"
# Counted from the last thing that the teacher did.
LIFETIME_HOURS = 24
MOST_CLASSES = 1_000
MOST_STUDENTS = 2_000


class Classes:
    """A visit is in one class at most. Every method may raise InputError, such as StoreError, and change nothing."""

    def __init__(self, folder: Path, *, clock: Callable[[], float] = time.time) -> None:
        self._file = DatabaseFile(folder / CLASSES_FILE, CLASSES_FORMAT)
        self._clock = clock
        self._ballot_box = GroupCommit(self._cast_all)

    def member(self, visit: str) -> Member | None:
        with self._file.opened() as database:
            member = _find_member(database, seat_of(visit))
        if member and member.expires_at <= self._clock():
            with self._changing():
                return None
        return member

    def start(self, visit: str, address: str, lesson: str, step: str) -> None:
        """Makes the visit the teacher of a new class, unless it is in a class already."""
        with self._changing() as database:
            if _find_member(database, seat_of(visit)):
                return
            if database.execute("SELECT count(*) FROM classes").fetchone()[0] >= MOST_CLASSES:
                raise InputError(say("classroom.too_many_classes", most=MOST_CLASSES))
            code = new_code(database)
            database.execute("INSERT INTO classes VALUES (?, ?, ?, ?, 0, 0)", (code, self._expiry(), lesson, step))
            database.execute("INSERT INTO polls (code, lesson) VALUES (?, ?)", (code, lesson))
            database.execute(
                "INSERT INTO members VALUES (?, ?, ?, TRUE, FALSE)", (seat_of(visit), code, hidden(address))
            )

    def join(self, visit: str, address: str, typed_code: str) -> None:
        """A student leaves any other class by this. A teacher does not, since that would strand the students."""
        code, seat, address = code_in(typed_code), seat_of(visit), hidden(address)
        with self._changing() as database:
            member = _find_member(database, seat)
            if member and member.code == code:
                return
            if member and member.is_teacher:
                raise InputError(say("classroom.still_teaching"))
            check_may_try(database, code, seat, address, self._clock())
            if database.execute("SELECT 1 FROM classes WHERE code = ?", (code,)).fetchone():
                if _count_students(database, code) >= MOST_STUDENTS:
                    raise InputError(say("classroom.full", most=MOST_STUDENTS))
                database.execute("REPLACE INTO members VALUES (?, ?, ?, FALSE, FALSE)", (seat, code, address))
                for changed in (code, member.code) if member else (code,):
                    _note_activity(database, changed)
                return
            note_wrong_code(database, code, seat, address, self._clock())
        raise InputError(say("classroom.unknown_code", code=grouped(code)))

    def poll(self, member: Member) -> Poll:
        """Of the lesson that the class is at."""
        with self._file.opened() as database:
            return _read_polls(database, member, member.lesson).get(member.lesson, Poll())

    def overview(self, teacher: Member) -> Overview:
        with self._file.opened() as database:
            return _read_overview(database, teacher)

    def changes(self, codes: Collection[str]) -> dict[str, tuple[int, int]]:
        """`moves` and `activity` of those of these classes that are still there."""
        with self._file.opened() as database:
            query = "SELECT code, moves, activity FROM classes WHERE code IN (SELECT value FROM json_each(?))"
            found = database.execute(f"{query} AND expires_at > ?", (json.dumps(list(codes)), self._clock()))
            return {code: (moves, activity) for code, moves, activity in found}

    # A student's.

    def vote(self, member: Member, choice: str) -> str | None:
        """Returns, once it is on the disk, the vote that stands. A hall's votes share their transactions."""
        self._ballot_box.write(ballot := _Ballot(member, choice))
        return ballot.counted

    def record_pass(self, member: Member, challenge: str) -> None:
        """A seat counts once for a challenge, however often it passes. The teacher's does not count."""
        with self._changing() as database:
            query = "INSERT OR IGNORE INTO passes SELECT code, ?, seat FROM members WHERE seat = ? AND NOT is_teacher"
            if database.execute(query, (challenge, member.seat)).rowcount:
                _note_activity(database, member.code)

    def set_roaming(self, member: Member, roaming: bool) -> None:
        with self._changing() as database:
            database.execute("UPDATE members SET roaming = ? WHERE seat = ?", (roaming, member.seat))

    def leave(self, member: Member) -> None:
        """The seat's votes stay, so coming back gives no second one."""
        with self._changing() as database:
            database.execute("DELETE FROM members WHERE seat = ? AND NOT is_teacher", (member.seat,))
            _note_activity(database, member.code)

    # The teacher's.

    def lead(self, teacher: Member, lesson: str, step: str) -> None:
        with self._teaching(teacher) as database:
            database.execute("UPDATE classes SET lesson = ?, step = ? WHERE code = ?", (lesson, step, teacher.code))
            database.execute("INSERT OR IGNORE INTO polls (code, lesson) VALUES (?, ?)", (teacher.code, lesson))

    def reveal(self, teacher: Member) -> None:
        with self._teaching(teacher) as database:
            query = "UPDATE polls SET revealed = max(revealed, ?) WHERE code = ? AND lesson = ?"
            database.execute(query, (teacher.round, teacher.code, teacher.lesson))

    def ask_again(self, teacher: Member) -> None:
        with self._teaching(teacher) as database:
            query = (
                "UPDATE polls SET round = round + 1 WHERE code = ? AND lesson = ? AND revealed = round AND round < ?"
            )
            database.execute(query, (teacher.code, teacher.lesson, MOST_ROUNDS))

    def delete(self, teacher: Member) -> None:
        with self._teaching(teacher) as database:
            database.execute("DELETE FROM classes WHERE code = ?", (teacher.code,))

    def _cast_all(self, ballots: list[_Ballot]) -> None:
        with self._changing() as database:
            for ballot in ballots:
                _cast(database, ballot)

    @contextmanager
    def _teaching(self, teacher: Member) -> Iterator[sqlite3.Connection]:
        with self._changing() as database:
            if not database.execute(
                """UPDATE classes SET moves = moves + 1, expires_at = ?
                WHERE code = ? AND code = (SELECT code FROM members WHERE seat = ? AND is_teacher)""",
                (self._expiry(), teacher.code, teacher.seat),
            ).rowcount:
                raise InputError(say("classroom.not_teacher"))
            yield database

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        """Expired classes go first."""
        with self._file.changing(create=True) as database:
            database.execute("DELETE FROM classes WHERE expires_at <= ?", (self._clock(),))
            yield database

    def _expiry(self) -> float:
        return self._clock() + LIFETIME_HOURS * 3_600


def shared_classes() -> Classes:
    """This process's classes, in the data folder."""
    return _classes_in(data_folder())


_classes_in = cache(Classes)


class Result(NamedTuple):
    """`tallies` has the votes by letter, for each round."""

    lesson: Lesson
    tallies: tuple[Counter[str], ...]

    def wrong(self, tally: Counter[str]) -> int:
        return tally.total() - tally[self.lesson.file.prediction.answer]

    @property
    def share_wrong(self) -> float:
        """In the first vote, before any discussion."""
        first = next(filter(None, self.tallies))
        return self.wrong(first) / first.total()


def most_wrong(polls: Mapping[str, Poll], course: Course) -> list[Result]:
    """The lessons that were voted on, with the largest share of wrong votes first."""
    voted = (name for name in course.lessons if name in polls and any(polls[name].tallies))
    results = (Result(course.lessons[name], polls[name].tallies) for name in voted)
    return sorted(results, key=lambda result: result.share_wrong, reverse=True)


def results_as_csv(results: list[Result], language: Language) -> bytes:
    """Counts only: a row for each choice in each round."""
    rows = []
    for lesson, tallies in results:
        title, prediction = render(lesson.file.title.message, language), lesson.file.prediction
        for number, tally in enumerate(tallies, 1):
            for letter, choice in prediction.by_letter.items():
                text = render(choice.message, language)
                rows.append((lesson.id, title, number, letter, text, int(letter == prediction.answer), tally[letter]))
    return to_csv(["lesson", "title", "round", "choice", "text", "correct", "votes"], rows)
