import csv
import hashlib
import io
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from engine.classroom import most_wrong, reachable_url, results_as_csv
from engine.classroom.classes import CLASSES_FILE, Classes
from engine.classroom.joining import MOST_WRONG_PER_ADDRESS, MOST_WRONG_PER_SEAT
from engine.inputs import InputError
from engine.lessons import course
from engine.store import StoreError, data_folder

SCHOOL, HOUR = "192.0.2.1", 3_600
PLAIN_HASH = hashlib.sha256(SCHOOL.encode()).hexdigest()[:16].encode()


class Room:
    """A class at lesson 11, with a clock to move. Each use of `classes` is another copy of the app."""

    def __init__(self, folder):
        self.folder, self.now = folder, 0.0
        self.classes.start("teacher", SCHOOL, "two-layers", "predict")
        self.code = self.teacher.code

    def wrong_code(self, number=0):
        return f"{(int(self.code) + 1 + number) % 10**6:06}"

    @property
    def classes(self):
        return Classes(self.folder, clock=lambda: self.now)

    @property
    def teacher(self):
        return self.classes.member("teacher")

    def seat(self, visit):
        self.classes.join(visit, SCHOOL, self.code)
        return self.classes.member(visit)

    def vote(self, **choices):
        return [self.classes.vote(self.seat(visit), choice) for visit, choice in choices.items()]

    def poll(self, member):
        return self.classes.poll(member)


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path)


def test_students_are_where_the_teacher_is(room):
    room.seat("ann")
    before = room.classes.changes([room.code])[room.code]
    room.classes.lead(room.teacher, "empty-string", "watch")
    ann = room.classes.member("ann")
    assert (ann.lesson, ann.step, ann.is_teacher) == ("empty-string", "watch", False)
    assert room.classes.changes([room.code, room.wrong_code()]) == {room.code: (before[0] + 1, before[1])}
    assert room.classes.member("stranger") is None


def test_a_seat_has_one_vote_even_after_leaving_and_coming_back(room):
    second_tab = room.seat("ann")
    assert room.vote(ann="A") == ["A"]
    assert room.classes.vote(second_tab, "B") == "A"
    room.classes.leave(second_tab)
    assert room.classes.overview(room.teacher).students == 0
    assert room.vote(ann="C") == ["A"]
    assert room.classes.vote(room.teacher, "D") is None
    assert room.poll(room.teacher).answered == 1


def test_no_vote_is_lost_or_doubled_when_two_copies_write_at_once(room):
    seats, copies = [room.seat(f"seat {number}") for number in range(30)], [room.classes, room.classes]
    with ThreadPoolExecutor(30) as threads:
        counted = [
            list(each)
            for each in [threads.map(copy.vote, seats, letter * 30) for copy, letter in zip(copies, "AB", strict=True)]
        ]
    room.classes.reveal(room.teacher)
    assert counted[0] == counted[1]
    assert sorted(room.poll(room.teacher).tallies[0].elements()) == sorted(counted[0])


def test_each_round_is_hidden_from_everybody_until_it_is_revealed(room):
    room.vote(ann="A", ben="D")
    room.classes.ask_again(room.teacher)
    assert room.teacher.round == 1
    assert room.poll(room.teacher).tallies == room.poll(room.seat("ann")).tallies == ()
    room.classes.reveal(room.teacher)
    room.classes.ask_again(room.teacher)
    room.vote(ann="D")
    assert room.poll(room.seat("ann")).tallies == ({"A": 1, "D": 1},)
    room.classes.reveal(room.teacher)
    room.classes.ask_again(room.teacher)
    assert room.poll(room.teacher).tallies == ({"A": 1, "D": 1}, {"D": 1})
    assert room.teacher.round == 2


def test_a_vote_counts_after_the_teacher_has_moved_on(room):
    slow = room.seat("slow")
    room.classes.lead(room.teacher, "two-layers", "watch")
    room.vote(late="B")
    room.classes.lead(room.teacher, "empty-string", "predict")
    room.classes.vote(slow, "C")
    assert room.classes.overview(room.teacher).polls["two-layers"].tallies == ({"B": 1, "C": 1},)


@pytest.mark.parametrize("action", ["reveal", "ask_again", "delete"])
def test_the_code_gives_no_control(room, action):
    with pytest.raises(InputError, match="Only the teacher"):
        getattr(room.classes, action)(room.seat("ann"))


@pytest.mark.parametrize("typed", ["{} {}", " {}-{} ", "{}\u3000{}"])
def test_a_code_may_be_typed_in_groups(room, typed):
    room.classes.join("ann", SCHOOL, typed.format(room.code[:3], room.code[3:]))
    assert room.classes.member("ann").code == room.code


def test_one_who_keeps_guessing_waits_a_minute(room):
    with pytest.raises(InputError, match="has 6 digits"):
        room.classes.join("ann", SCHOOL, "12345")
    for number in range(MOST_WRONG_PER_SEAT):
        with pytest.raises(InputError, match="No class has"):
            room.classes.join("ann", SCHOOL, room.wrong_code(number))
    with pytest.raises(InputError, match="Try again in 60 s"):
        room.seat("ann")
    room.now += 60
    assert room.seat("ann")


def test_guesses_from_an_address_stop_it_but_not_the_class_that_is_there(room):
    for address in (SCHOOL, "198.51.100.7"):
        for number in range(MOST_WRONG_PER_ADDRESS):
            with pytest.raises(InputError, match="No class has"):
                room.classes.join(f"guesser {number}", address, room.wrong_code(number))
        with pytest.raises(InputError, match="Too many"):
            room.classes.join("one more", address, room.wrong_code())
    with pytest.raises(InputError, match="Too many"):
        room.classes.join("lucky guess", "198.51.100.7", room.code)
    assert room.seat("ann")


def test_a_room_that_copies_one_stale_code_is_not_locked_out(room):
    for number in range(MOST_WRONG_PER_ADDRESS + 1):
        with pytest.raises(InputError, match="No class has"):
            room.classes.join(f"student {number}", "198.51.100.7", room.wrong_code())


def test_a_teacher_keeps_the_class_through_a_second_start_or_a_join_link(room):
    room.classes.start("teacher", SCHOOL, "empty-string", "predict")
    assert room.seat("teacher").is_teacher
    with pytest.raises(InputError, match="End that class"):
        room.classes.join("teacher", SCHOOL, room.wrong_code())
    assert room.teacher.lesson == "two-layers"


def test_a_challenge_counts_each_student_once(room):
    for member in (room.seat("ann"), room.seat("ann"), room.seat("ben"), room.teacher):
        room.classes.record_pass(member, "outlast")
    assert room.classes.overview(room.teacher).passes == {"outlast": 2}


@pytest.mark.parametrize("ending", ["deleted", "expired"])
def test_nothing_is_left_of_a_class(room, ending):
    room.vote(ann="A")
    room.classes.record_pass(room.seat("ann"), "outlast")
    room.now += 23 * HOUR
    room.classes.reveal(room.teacher)
    room.now += 23 * HOUR
    if ending == "deleted":
        room.classes.delete(room.teacher)
    else:
        room.now += HOUR
    assert room.classes.member("ann") is None
    with closing(sqlite3.connect(room.folder / CLASSES_FILE)) as database:
        assert not [line for line in database.iterdump() if line.startswith("INSERT")]


def test_the_file_holds_no_visit_or_address_and_a_newer_one_is_left_alone(room):
    room.seat("secret visit")
    path = room.folder / CLASSES_FILE
    assert b"secret visit" not in path.read_bytes()
    assert SCHOOL.encode() not in path.read_bytes()
    assert PLAIN_HASH not in path.read_bytes()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(StoreError, match="newer release"):
        room.seat("ann")


def test_a_file_of_version_1_opens_whole_and_loses_its_plain_hashes_of_addresses(tmp_path):
    path = tmp_path / CLASSES_FILE
    with closing(sqlite3.connect(path)) as database:
        database.executescript((Path(__file__).parent / "version-1.sql").read_text("utf-8"))
    assert PLAIN_HASH in path.read_bytes()
    classes = Classes(tmp_path, clock=lambda: 0)
    ann, teacher = classes.member("ann"), classes.member("teacher")
    assert PLAIN_HASH not in path.read_bytes()
    assert (ann.lesson, ann.round, ann.choice, ann.roaming) == ("two-layers", 2, "D", True)
    assert classes.vote(classes.member("ben"), "A") == "A"
    classes.reveal(teacher)
    overview = classes.overview(teacher)
    assert (overview.students, overview.passes) == (2, {"challenge-six-calls": 1})
    assert overview.polls["two-layers"].tallies == ({"A": 1, "B": 1}, {"A": 1, "D": 1})


def test_a_vote_that_arrives_after_ask_again_counts_in_the_round_that_the_student_saw(room):
    ann = room.seat("ann")
    room.classes.reveal(room.teacher)
    room.classes.ask_again(room.teacher)
    assert room.classes.vote(ann, "A") == "A"
    assert room.classes.member("ann").choice is None
    assert room.poll(room.teacher).tallies == ({"A": 1},)
    assert room.vote(ann="D") == ["D"]


@pytest.mark.parametrize(
    ("edited", "letters"),
    [
        (["red", "green"], ["A", "B", None]),
        (["green", "blue"], [None, "A", "B"]),
        (["blue", "red", "green"], ["B", "C", "A"]),
        (["red", "Green!", "blue"], ["A", "B", "C"]),
        (["red", "green", "blue", "grey"], ["A", "B", "C"]),
    ],
)
def test_a_vote_follows_its_choice_when_the_lesson_is_edited(room, edited, letters):
    def write(choices):
        lesson = 'title = "?"\nsetup = "?"\nnotice = "?"\ncode.source = "1"\n[prediction]\nquestion = "?"\nanswer = "A"'
        (data_folder() / "lessons").mkdir(parents=True, exist_ok=True)
        (data_folder() / "lessons" / "two-layers.toml").write_text(f"{lesson}\nchoices = {choices}")

    write(["red", "green", "blue"])
    room.vote(ann="A", ben="B", cho="C")
    room.classes.reveal(room.teacher)
    write(edited)
    assert [room.classes.member(visit).choice for visit in ("ann", "ben", "cho")] == letters
    assert room.poll(room.teacher).tallies == (dict.fromkeys(filter(None, letters), 1),)


def test_the_summary_puts_the_most_wrong_lesson_first(room):
    room.vote(ann="D", ben="A")
    room.classes.lead(room.teacher, "empty-string", "predict")
    room.vote(ann="A", ben="B")
    room.classes.lead(room.teacher, "why-jitter", "predict")
    room.vote(ann="A")
    results = most_wrong(room.classes.overview(room.teacher).polls, course())
    assert [(result.lesson.id, result.share_wrong) for result in results] == [("empty-string", 1), ("two-layers", 0.5)]
    rows = csv.DictReader(io.StringIO(results_as_csv(results, "ko").decode("utf-8-sig")))
    counts = [(row["choice"], row["correct"], row["votes"]) for row in rows if row["lesson"] == "two-layers"]
    assert counts == [("A", "0", "1"), ("B", "0", "0"), ("C", "0", "0"), ("D", "1", "1")]


@pytest.mark.parametrize(
    ("host", "listening_on", "own_address", "for_phones"),
    [
        ("localhost:8501", "localhost", SCHOOL, None),
        ("127.0.0.1:8501", "::1", SCHOOL, None),
        ("localhost:8501", "0.0.0.0", SCHOOL, f"{SCHOOL}:8501"),
        ("0.0.0.0:8501", "0.0.0.0", SCHOOL, f"{SCHOOL}:8501"),
        ("localhost:8501", "0.0.0.0", "127.0.0.1", None),
        ("[::1]:8501", "2001:db8::1", None, "[2001:db8::1]:8501"),
        ("school.example/app", "localhost", SCHOOL, "school.example/app"),
    ],
)
def test_phones_are_given_an_address_that_they_can_reach(host, listening_on, own_address, for_phones):
    url = reachable_url(f"http://{host}/lessons?class=1", listening_on, lambda: own_address)
    assert url == (for_phones and f"http://{for_phones}/lessons?class=1")
