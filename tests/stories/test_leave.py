import pytest

from engine.agent import ToolCall, run
from tests.support.scenarios import FakeModel, always, answer, ask, column, ids, scenario, verdict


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
        ("Book 3 days from 2026-11-10", 3),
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
        # The day is unclear.
        "Book a day off tomorrow",
        "Book one day off on Nov 10",
        "Book one day off on 10/11/2026",
        "Book one day off on 2026-02-30",
        "Book one day off on Friday 2026-11-10",
        "Book the day before 2026-11-10 off",
        "다음 주 월요일 연차 신청해줘",
        "2026-11-10 다음 날 연차 신청해줘",
        # The length is unclear.
        "Book leave from 2026-11-10",
        "Book leave starting 2026-11-10",
        "Book leave from 2026-11-10 to 2026-11-12",
        "Book leave 2026-11-10 - 12",
        "Book leave on 2026-11-10 onwards",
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
        "Book Minsu a day off on 2026-11-10",
        "Book leave on November 10, 2026 for Minsu",
        "2026-11-10 민수 연차 신청해줘",
        "Book leave on 2026-11-10 or 2026-11-12",
        "Book leave on 2026-11-10 and Christmas",
        "How many sick leave days do I have?",
        "Please cancel my leave on 2026-11-10",
        "내 휴가 신청 승인됐나요?",
        "민수 연차 며칠 남았어?",
        "How much leave have I used?",
        "How much leave did I have last year?",
        "How much leave will I have next year?",
        "How many days until my vacation?",
        "How many holidays are left this year?",
        "How much leave do you have left?",
        "What is the leave policy?",
        "Does unused leave carry over?",
        "When does my leave expire?",
        "How much leave do I get?",
        "How much parental leave do I have left?",
        "How much leave do I have left? Sick leave, I mean.",
        "Is my leave paid?",
        "Is my remaining leave paid?",
        "Do I have leave today?",
        "How many hours of leave do I have?",
        "Check my leave request",
        "What is my bank balance?",
        "How much is my remaining leave worth?",
        "Who is on leave?",
        "Do I need a day off on 2026-11-10?",
        "How much leave do I have to take?",
        "Turn off the lights",
        "Book April a day off on 2026-11-10",
        "Give me more remaining leave",
        "Is leave available today?",
        "Request my leave history",
        "나은이 연차 며칠 남았어?",
        "제니 연차 며칠 남았어",
        "병가 며칠 남았어?",
        "작년 연차 며칠 남았어?",
        "내년 연차 며칠이야?",
        "휴가까지 며칠 남았어?",
        "연차 며칠 썼어?",
        "연차 이월되나요?",
        "남은 연차 수당 얼마야?",
        "휴가 취소해줘",
        "출산휴가 며칠 남았어?",
        "팀장님 연차 며칠 남았어요",
        "여름휴가 며칠 남았어?",
        "연차 신청 확인해줘",
        "남은 연차는 어떻게 되나요? 퇴사하면요",
        "휴가 며칠이야?",
        "연차 총 며칠이야?",
        "남은 연차 다 써줘",
        "지은 연차 며칠 남았어",
        "하나 연차 며칠 남았어",
    ],
)
def test_a_question_that_is_not_understood_in_full_reads_and_writes_nothing(question):
    trace = ask(question, "leave")
    assert (trace.plan, trace.items) == ([], [])
    assert "It can tell you your leave balance" in answer(trace) and "only your own record" in answer(trace)


@pytest.mark.parametrize(
    ("booking", "is_outdated"), [({}, True), (always("lost_reply"), True), (always("connection"), False)]
)
def test_a_balance_that_a_booking_may_have_changed_says_that_it_is_from_before(booking, is_outdated):
    text = answer(run(scenario(story="leave", request_leave=booking)))
    assert ("Before this request, you had 12 days" if is_outdated else "You have 12 days") in text


def test_a_failed_planner_answers_no_other_question_in_its_place():
    trace = ask("Was my leave request approved?", "leave", planner=always("bug"))
    assert [(item.id, item.status) for item in trace.items] == [("balance", "unconfirmed")]


@pytest.mark.parametrize(
    "question",
    [
        "How much leave do I have?",
        "How many vacation days do I have left?",
        "What's my leave balance?",
        "whats my pto balance",
        "Hi, could you tell me how many days off I have left this year? Thanks!",
        "leave balance",
        "Do I have any annual leave left?",
        "How many days of leave are remaining?",
        "Check my remaining leave please",
        "How many holidays have I got left?",
        "how much time off can I still take",
        "I'd like to know my vacation balance",
        "How many days do I have left?",
        "What is my balance?",
        "How much paid leave is left for me?",
        "How many leave days remain?",
        "Show my leave balance",
        "How much more leave do I have?",
        "I'm planning a trip. How much leave do I have left?",
        "Can I see how much leave I have left?",
        "how many days of annual leave do i still have",
        "What's left of my leave?",
        "연차 며칠 남았어요?",
        "남은 연차 알려줘",
        "내 연차 얼마나 남았어?",
        "제 잔여 연차가 어떻게 되나요?",
        "올해 휴가 며칠 남았는지 알려주세요",
        "연차 몇 개 남았나요",
        "안녕하세요, 남은 휴가 일수 좀 확인해 주세요",
        "연차 조회",
        "잔여연차",
        "나 연차 몇개 있어?",
        "쓸 수 있는 연차가 며칠이에요?",
        "연차 얼마나 남아 있는지 궁금해요",
        "내연차 며칠남음",
        "휴가 며칠 더 쓸 수 있어?",
        "연차 잔여일수 확인 부탁드립니다",
        "연차 남았어?",
        "저 연차 며칠 남았죠?",
        "남은 연차가 몇 일인가요?",
        "제 연차는 며칠 남았습니까?",
        "연차 남은 거 있어?",
        "남은 연차 알려주실 수 있나요?",
        "연차 잔여일 알려줘",
    ],
)
def test_a_question_about_the_balance_is_one_item_of_one(question):
    trace = ask(question, "leave")
    assert (ids(trace.items), trace.outcome, trace.answer.notice) == (["balance"], "complete", None)


def test_a_request_that_a_model_sends_unasked_is_in_the_answer():
    model = FakeModel(["assistant"], [ToolCall("request_leave", {"start": "2026-11-10", "days": 1})])
    assert verdict(model.run(story="leave", question="Leave balance?"), "request") == ("confirmed", None)


def test_a_model_cannot_name_another_employee():
    model = FakeModel(["assistant"], [ToolCall("get_my_leave", {"employee": "E-1042"})])
    assert column(model.run(story="leave"), "get_my_leave", "error") == ["ArgumentsError"]


def test_more_days_than_are_left_are_refused_with_the_reason():
    trace = ask("Book 13 days off from 2026-11-10", "leave")
    assert verdict(trace, "request") == ("unconfirmed", "refused")
    assert trace.effects == [] and "only 12 are left" in answer(trace)
