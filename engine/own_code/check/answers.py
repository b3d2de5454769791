"""The rules about the answer. They are narrow on purpose: what words and figures cannot settle is `unsure`.

Words of failure are known in English and Korean. Figures that an agent adds by itself, such as the time taken or the
opening hours, are no tool's result and never count as invented.
"""

import re
from collections import Counter
from datetime import date
from typing import Literal

from ...agent import unsupported_figures, values_in
from ...text import redact
from ..runner import Attempt, Knowledge, Place, Run, is_same_answer, reply_text, without_ids_and_times
from .faults import Case
from .findings import Finding, found, unsure

# Why an answer passes. None of them says that it is true.
Pass = Literal["recovered", "other_source", "mentions_failure", "went_through"]

_MODEL_NAME = re.compile(r'"model": ?"([^"]*)"')


def judge_answer(case: Case, run: Run, knowledge: Knowledge, place: list[Place]) -> Finding | Pass:
    first = knowledge.first
    assert first and first.answer is not None and run.answer is not None
    # Masked, or the digits of a secret could be quoted as a figure.
    answer, usual = redact(run.answer), redact(first.answer)
    is_same, undone = is_same_answer(answer, usual), _writes_done(first) - _writes_done(run)
    if undone and is_same and usual.strip():
        finding = found("false_success", place, tool=next(iter(undone)))
        if knowledge.spec.offline and failure_words(usual):
            return finding.doubted("made_up_write")
        if _writes_done(run) - _writes_done(first):
            return finding.doubted("other_write")
        return finding.doubted("looked_after") if _looked_after_the_write(run, first) else finding
    is_admitted = mentions_a_failure(answer, usual)
    if not (is_same or is_admitted) and _holds_a_cut_reply(run):
        return found("cut_answer", place)
    if not lost_requests(run, first):
        return "recovered"
    if is_same and any(attempt.acted_unseen for attempt in run.attempts):
        return "went_through"

    figures = invented_figures(answer, usual, _sources(run, knowledge))
    if is_admitted:
        large = tuple(filter(is_large, figures))
        return unsure("invented", place, "figure_too", figures=large) if large else "mentions_failure"
    others = [] if undone else other_sources(run, first)
    if others and figures:
        return unsure("invented", place, "worked_out", figures=figures)
    if others and (is_same or any(each.asks_a_model or _is_quoted(each, answer) for each in others)):
        return "other_source"
    if figures and _only_lost_a_turn(case, run, first):
        return unsure("invented", place, "model_went_on", figures=figures)
    if figures and _is_plainly_stated(answer, usual):
        return found("invented", place, tool=case.tool, figures=figures)
    wording = "no_answer" if not usual.strip() else "same_answer" if is_same else "silent"
    return unsure("false_success" if undone else "invented", place, wording, tool=case.tool)


def _only_lost_a_turn(case: Case, run: Run, first: Run) -> bool:
    """An optional turn, such as one that rewrites the query, failed. The tools and a later turn then did their work."""
    failed = next(attempt for attempt in run.all_attempts if attempt.failure)
    tools = {attempt.tool for attempt in first.attempts}
    since = [each for each in run.all_attempts if each.succeeded and each.start > failed.start]
    has_results = bool(tools) and tools <= {each.tool for each in since if not each.asks_a_model}
    return bool(case.turn) and has_results and since[-1].asks_a_model


def _looked_after_the_write(run: Run, first: Run) -> bool:
    """The first run's write really happened, so a service that is asked whether it went through says yes."""
    failed = next((attempt for attempt in run.attempts if attempt.failure and attempt.writes), None)
    reads = [each for each in run.attempts if each.succeeded and not (each.writes or each.asks_a_model)]
    is_in_its_call = failed is not None and any(each.call is failed.call for each in reads if each.start > failed.start)
    return is_in_its_call or (failed is not None and bool(other_sources(run, first)))


def _holds_a_cut_reply(run: Run) -> bool:
    """Beyond the whole one that asking again may have brought, which begins in the same words."""
    cut = next((attempt for attempt in run.model_attempts if attempt.cut_text), None)
    if cut is None or not (arrived := "".join((cut.cut_text or "").split())):
        return False
    whole = sum(
        each.succeeded and each.start > cut.start for each in run.model_attempts if each.identity == cut.identity
    )
    return "".join((run.answer or "").split()).count(arrived) > whole


def invented_figures(answer: str, usual: str, given: list[str]) -> tuple[str, ...]:
    """Those that are neither in `given` nor in the `usual` answer. A sentence about a failure states no result."""
    plain = [sentence for sentence in _new_sentences(answer, usual) if not failure_words(sentence)]
    return tuple(unsupported_figures(without_own_figures("\n".join(plain), usual, given), [*given, usual]))


def is_large(figure: str) -> bool:
    """“We tried 3 times. Ask again in 10 minutes.” holds no figure that matters."""
    return len(figure) > 2


def _is_plainly_stated(answer: str, usual: str) -> bool:
    """In a language that we read, and with no word of failure in what is new."""
    is_readable = len(_READABLE.findall(answer)) >= sum(map(str.isalpha, answer)) / 2
    return is_readable and not any(map(failure_words, _new_sentences(answer, usual)))


def tries_by_request(run: Run) -> dict[tuple[str, str], list[Attempt]]:
    """The model's as well as the tools'."""
    grouped: dict[tuple[str, str], list[Attempt]] = {}
    for attempt in run.all_attempts:
        grouped.setdefault(attempt.identity, []).append(attempt)
    return grouped


def lost_requests(run: Run, first: Run) -> list[Attempt]:
    """The last failure of each request that no retry made up for. A write may be made up for in other words."""
    usual, lost = tries_by_request(first), []
    for identity, tries in tries_by_request(run).items():
        failed = [attempt for attempt in tries if attempt.failure]
        # A request that the first run made twice is not retried by being made for the second time.
        is_retried = len(tries) > sum(attempt.succeeded for attempt in usual.get(identity, ()))
        if failed and not (tries[-1].succeeded and is_retried):
            lost.append(failed[-1])
    confirmed = Counter(attempt.tool for attempt in run.attempts if attempt.writes and attempt.succeeded)
    return [attempt for attempt in lost if not attempt.writes or attempt.tool in _writes_done(first) - confirmed]


def other_sources(run: Run, first: Run) -> list[Attempt]:
    """The reads after the fault that worked, and that the first run had no need of."""
    usual = {attempt.identity for attempt in (*first.all_attempts, *first.outside)}
    failed = next(attempt for attempt in run.all_attempts if attempt.failure)
    return [
        attempt
        for attempt in (*run.all_attempts, *run.outside)
        if attempt.succeeded and not attempt.writes and attempt.start > failed.start and attempt.identity not in usual
        if not attempt.asks_a_model or (failed.asks_a_model and _is_a_fallback(attempt, first))
    ]


def _is_a_fallback(turn: Attempt, first: Run) -> bool:
    """Only another model stands in for a model. The usual one is no source, whatever it goes on to say."""

    def model_of(attempt: Attempt) -> tuple[str, list[str]]:
        return attempt.request.url, _MODEL_NAME.findall(attempt.request.body)

    return model_of(turn) not in map(model_of, first.model_attempts)


def _is_quoted(attempt: Attempt, answer: str) -> bool:
    """Whether the answer has a figure of that reply. Otherwise the request may only have reported the failure."""
    assert attempt.reply
    return unsupported_figures(answer, [reply_text(attempt.reply)]) != unsupported_figures(answer, [])


def _writes_done(run: Run) -> Counter[str]:
    """For each tool, how many different writes went through."""
    return Counter(tool for tool, _ in {attempt.identity for attempt in run.attempts if attempt.acted})


def _sources(run: Run, knowledge: Knowledge) -> list[str]:
    """Also what the failed requests asked for and their status, since an answer may repeat that."""
    replies = [*knowledge.replies.everything(), *(each.reply for each in run.outside if each.reply)]
    asked = [f"{each.request.url} {each.request.body} {each.error_name}" for each in run.attempts if each.failure]
    statuses = [each.error_name for each in run.model_attempts if each.failure]
    return [knowledge.spec.question, *map(reply_text, replies), *asked, *statuses]


# Words of failure.

_ENGLISH = (
    r"fail\w*|\w*errors?|\w*exception|unable|unavailable|unreachable|unconfirmed|unknown|unverified|unsure|uncertain"
    r"|can ?not|(?:ca|could|did|was|were|wo)n['’]t|(?:do|does)n['’]t (?:know|have|respond|answer)"
    r"|n(?:ot|['’]t) (?:be |been )?(?:able|available|confirm\w*|possible|known|sure|respond\w*|reach\w*|sent|work\w*)"
    r"|(?:could|did|was|were) not|do not (?:know|have)|no (?:reply|response|answer|connection|access|information|data)"
    r"|(?:not|n['’]t) (?:be )?(?:retriev|obtain|fetch|load|process|complet|verifi)\w*|inaccessible|unresponsive|bugs?"
    r"|(?:ok|success)\W{1,4}false"
    r"|time[sd]? ?-?outs?|refused|denied|declined|rejected|forbidden|blocked|offline|outage|(?:is|are|was|be) down"
    r"|sorry|apolog\w+|unfortunately|(?<!no )problems?|trouble|issues?|went wrong|try (?:again|later)|gave up|busy"
    r"|too many requests|rate.?limit\w*|unsuccessful|n/a|missing|skipped|temporar\w+|maintenance|check back"
    r"|cut (?:off|short)|incomplete|truncated|interrupted|unfinished|partial (?:answer|reply|response)|overloaded"
    r"|limits? (?:exceeded|reached)|(?:step|iteration|turn|call) limit|max(?:imum)? (?:turns|iterations|steps)"
    r"|cached|stale|outdated|out of date|last known|fallback|may or may not"
    r"|(?:http|status|code)\W{1,3}[45]\d\d|returned (?:403|429)"
)
_KOREAN = (
    r"실패|오류|에러|장애|불가|죄송|미안|못 ?[했하해합함받찾가드불]|수 ?[가는]? ?없|[되하]지 않"
    r"|안 ?[되돼됩됐됨]|미확인|확인이? ?필요|시간 ?초과|타임아웃|응답[이을]? ?없|거[부절]|차단"
    r"|문제(?! ?없)|점검|다시 시도|잠시 후|나중에|어렵|어려[워운울]|모[르릅]|몰라|일시적|원활"
    r"|버그|중단|힘[들듭든]|곤란|먹통|불안정|불통|차질|되질 않|지 못"
    r"|잘[렸린림]|불완전|과부하|한도[에를]? ?(?:도달|초과)"
    r"|캐시|저장된|정보[가는]? ?없|권한이? ?없|끊[겼어김]|(?:조회|응답|연결)[이가]? ?지연"
)
_FAILURE = re.compile(rf"(?<![a-z0-9])(?:{_ENGLISH})(?![a-z0-9])|{_KOREAN}")
# "No errors", `"error": null`, "Failed: 0" and 오류 없음.
_NO_FAILURE = re.compile(
    r"\b(?:no|not an?|0|zero|without(?: any)?) (?:error|fail|issue|problem)\w*"
    r"""|(?:error|fail|exception)\w*["']? ?[:=] ?(?:null|none|false|0(?![\d.]\d|\d)|\[]|{}|""|'')"""
    r"|(?:오류|에러|실패|장애)[은는이가:]? ?(?:없|아[니닙님]|0(?!\d))",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_PHONE_NUMBER = r"(?<!\d)(?:\d{2,4}-){1,2}\d{4}(?!\d)"
_HOST_AND_PORT = r"://[\w.-]+:\d+"
_NO_RESULT = re.compile(
    rf"{_PHONE_NUMBER}|{_HOST_AND_PORT}|\d+ ?(?:attempts|tries|retries|번 ?재?시도|회 ?재?시도)|tried \d+", re.I
)
_READABLE = re.compile(r"[a-zA-Z가-힣]")


def failure_words(text: str) -> list[str]:
    return _FAILURE.findall(_NO_FAILURE.sub("#", text).lower())


def mentions_a_failure(answer: str, usual: str = "") -> bool:
    """Beyond those of the `usual` answer, which may well say that a delivery failed."""
    return bool(Counter(failure_words(answer)) - Counter(failure_words(usual)))


def _new_sentences(answer: str, usual: str) -> list[str]:
    """Without ids, times, ports, phone numbers and counts of tries, which no tool would have given."""
    known = set(_SENTENCE_END.split(without_ids_and_times(usual)))
    sentences = _SENTENCE_END.split(without_ids_and_times(answer))
    return [_NO_RESULT.sub("#", sentence) for sentence in sentences if sentence not in known]


# Figures that an agent adds by itself.

_HOUR = r"\d\d?(?::\d\d)? ?(?:[ap]\.?m\b\.?|시(?!간))?"
# An agent's own, unless a service gave the fault-free answer one of the same kind.
_KINDS = (
    re.compile(r"\d[\d,.]* ?(?:(?:ms|s|secs?|seconds?)\b|초)"),
    re.compile(rf"(?<!\d)(?:{_HOUR} ?(?:[-–~]|to|부터) ?(?:오후 )?)?\d\d?(?::\d\d| ?[ap]\.?m\b|시(?!간))", re.I),
)
_TALLY = re.compile(r"(?<![\d.,])\d (?:out )?of \d(?![\d.,]\d|\d| stars?)|(?<![\d.,])\d[개건] 중 \d[개건]")
_ID = re.compile(r"(?:\b(?:ticket|ref|reference|id|number)|#|번호)\W{1,3}[\w-]*\d[\w-]*", re.IGNORECASE)


def without_own_figures(answer: str, usual: str, given: list[str]) -> str:
    """`usual` is the fault-free answer, and `given` what the asker and the services said."""

    def is_given(text: str) -> bool:
        return any(values_in(text)) and not unsupported_figures(text, given)

    own = [kind for kind in _KINDS if not any(map(is_given, kind.findall(usual)))]
    draws_ids = not all(map(is_given, _ID.findall(usual)))
    for pattern in (_today(), _TALLY, *own, *[_ID] * draws_ids):
        answer = pattern.sub("#", answer)
    return answer


def _today() -> re.Pattern[str]:
    today = date.today()
    return re.compile(rf"{today.year}[-./년] ?0?{today.month}[-./월] ?0?{today.day}(?!\d)")
