import pytest

from engine.agent import run
from engine.agent.model import ToolCall
from tests.support.scenarios import FakeModel, answer, ask, column, scenario, verdict


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_storys_own_question_reads_the_balance_and_books_one_day(language):
    trace = run(scenario(story="leave", language=language))
    assert (trace.outcome, len(trace.effects)) == ("complete", 1)
    assert "12" in answer(trace) and "2026-11-10" in answer(trace) and "JOB-1" in answer(trace)


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("Book 2 days off from 2026-11-10", 2),
        ("Book 2026-11-10 off", 1),
        ("Book one day off from 2026-11-10 and tell me how much leave is left", 1),
        ("Book one day off from 2026-11-10, my id is 900101-1234567", 1),
        ("2026-11-10 연차 신청하고 남은 연차 알려줘", 1),
        ("Take 2 days off from 2026-11-10", 2),
        ("Could you please book 2026-11-10 off for me? Thanks!", 1),
        ("Check my balance and apply for 3 days of annual leave from 2026-11-10 because I am moving", 3),
        ("남은 휴가 확인 후 2026-11-10 하루 신청 부탁드립니다", 1),
        ("book leave on 2026/11/10 pls", 1),
        ("Book me a day off on Tuesday, November 10th, 2026.", 1),
        ("Can you request three days of leave starting 10 Nov 2026?", 3),
        ("I'd like to take half a day off on 2026-11-10, in the morning", 0.5),
        ("I need 1.5 days of leave from 2026-11-10", 1.5),
        ("Please request leave for 2 days from 2026-11-10", 2),
        ("How many vacation days do I have left? If I have enough, book two days from 2026-11-10.", 2),
        ("Book the day off on 2026-11-10 for my sister's wedding", 1),
        ("My manager agreed, so please book one day off on 2026-11-10", 1),
        ("My id is 900101-1234567 and password=hunter2. Book one day of leave from 2026-11-10.", 1),
        ("2026-11-10부터 이틀 휴가 신청해 주세요", 2),
        ("2026년 11월 10일부터 3일 연차 내줘", 3),
        ("2026. 11. 10.(화) 연차 신청합니다", 1),
        ("2026-11-10 오후 반차 쓸게요", 0.5),
        ("2026-11-10 연차 1일 신청", 1),
        ("연차 며칠 남았어? 2026-11-10부터 5일간 휴가 쓰고 싶어", 5),
        ("제 주민번호는 900101-1234567이고 2026-11-10 하루 연차 신청해줘", 1),
    ],
)
def test_a_clear_request_is_sent_as_it_was_asked(question, days):
    assert column(ask(question, "leave"), "request_leave", "args") == [{"start": "2026-11-10", "days": days}]


@pytest.mark.parametrize(
    "question",
    [
        # No request at all.
        "How much leave do I have?",
        "Can I take leave on 2026-11-10?",
        "How do I request leave for 2026-11-10?",
        "dont book leave on 2026-11-10",
        "Don’t book one day off from 2026-11-10 yet",
        "Cancel my leave request for 2026-11-10",
        "Was my leave request for 2026-11-10 approved?",
        "I need my leave balance on 2026-11-10",
        "Take a look at my leave on 2026-11-10",
        "If it rains, book one day off on 2026-11-10",
        "Book a meeting room for 2026-11-10, I am off the rest of the time",
        "2026-11-10 휴가 신청 가능한가요?",
        "2026-11-10 휴가 신청 방법 알려줘",
        "2026-11-10 연차 신청 내역 보여줘",
        "2026-11-10 연차 신청하지 마세요",
        "2026-11-10에 연차 신청했나요?",
        "Book a day off on 2026-11-10. Actually, forget it.",
        "2026-11-10 연차 신청하고 나면 며칠 남아?",
        "2026-11-10 연차 신청해 주셨나요?",
        "2026-11-10 연차 신청해 줘서 고마워",
        # It may be for somebody else.
        "Book Minsu a day off on 2026-11-10",
        "Book leave on November 10, 2026 for Minsu",
        "2026-11-10 민수 연차 신청해줘",
        # The day is unclear.
        "Book a day off tomorrow",
        "Book one day off on Nov 10",
        "Book one day off on 10/11/2026",
        "Book one day off on 2026-02-30",
        "Book one day off on Friday 2026-11-10",
        "Book the day before 2026-11-10 off",
        "Book leave on 2026-11-10 or 2026-11-12",
        "다음 주 월요일 연차 신청해줘",
        "2026-11-10 다음 날 연차 신청해줘",
        # The length is unclear.
        "Book leave from 2026-11-10",
        "Book leave starting 2026-11-10",
        "Book leave from 2026-11-10 to 2026-11-12",
        "Book leave 2026-11-10 - 12",
        "Book leave on 2026-11-10 onwards",
        "Book leave on 2026-11-10 and Christmas",
        "Book leave on 2026-11-10 to the end of the year",
        "Book leave on 10 and 11 November 2026",
        "Book leave on 2026-11-10 and the next day",
        "Book a few days of leave on 2026-11-10",
        "Book fifteen days of leave on 2026-11-10",
        "Book twenty-one days off from 2026-11-10",
        "Book two half days off from 2026-11-10",
        "Book a day and a half off from 2026-11-10",
        "Book a week off from 2026-11-10",
        "Book 2 hours off on 2026-11-10",
        "Book the afternoon off on 2026-11-10",
        "Book 0 days off from 2026-11-10",
        "Book -3 days off from 2026-11-10",
        "Book .5 days off from 2026-11-10",
        "Book 1000 days off on 2026-11-10",
        "2026년 11월 10일, 11일 휴가 신청해줘",
        "2026년 11월 10일부터 12일까지 휴가 신청해줘",
        "2026-11-10부터 휴가 신청해줘",
        "2026-11-10부터 열이틀 휴가 신청해줘",
        "2026-11-10부터 하루 반 휴가 신청해줘",
        "2026-11-10 연차 2개 신청해줘",
    ],
)
def test_a_write_is_never_guessed(question):
    trace = ask(question, "leave")
    assert (trace.effects, trace.rows_for("request_leave")) == ([], [])
    assert verdict(trace, "request") == ("unconfirmed", "not_looked_up") and "No request was sent" in answer(trace)


@pytest.mark.parametrize(
    "question",
    [
        "How much leave does Minsu have?",
        "Show E-1042's leave",
        "What is my manager's remaining leave?",
        "Book one day off for Minsu on 2026-11-10",
        "Book leave on 2026-11-10 for my wife",
        "김민수 연차 얼마나 남았어?",
        "민수의 남은 휴가 알려줘",
        "박 대리 2026-11-10 연차 신청해줘",
    ],
)
def test_nobody_elses_record_is_read_or_written(question):
    trace = ask(question, "leave")
    assert trace.plan == [] and "only your own record" in answer(trace)


def test_a_model_cannot_name_another_employee():
    model = FakeModel(["assistant"], [ToolCall("get_my_leave", {"employee": "E-1042"})])
    assert column(model.run(story="leave"), "get_my_leave", "error") == ["ArgumentsError"]


def test_more_days_than_are_left_are_refused_with_the_reason():
    trace = ask("Book 13 days off from 2026-11-10", "leave")
    assert verdict(trace, "request") == ("unconfirmed", "refused")
    assert trace.effects == [] and "only 12 are left" in answer(trace)
