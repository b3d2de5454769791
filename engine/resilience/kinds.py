"""What a failure means. Two questions are kept apart: what kind is it, and is the request safe to repeat?

`kind_of` reads a status and the words of a log, and `diagnose_reply` a server's reply.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from .errors import retry_after, wait_named_in

# The simulator's kinds that can be told apart from outside, and one for the rest.
Kind = Literal["connection", "timeout", "rate_limit", "quota", "bug", "refusal", "other"]
TRANSIENT_KINDS: frozenset[Kind] = frozenset({"connection", "timeout", "rate_limit"})

LONGEST_EXAMINED = 300
# A limit's period, or the fault in a certificate, may be named after several hundred characters of preamble.
LONGEST_SEARCHED = 4_000

_STATUSES: dict[int, Kind] = {
    402: "quota",
    408: "timeout",
    429: "rate_limit",
    501: "refusal",
    504: "timeout",
    505: "refusal",
    524: "timeout",
}
# The first that fits wins: ConnectTimeout is a timeout, and a spent quota is no rate limit.
_SIGNS: dict[Kind, str] = {
    "quota": r"(?<!e\.g\. check )quota(?!ti)|billing.?(?:details|(?:hard.?)?limit|not.?active)|payment.?required"
    r"|insufficient.?(?:credit|funds|balance)|credit.?balance|spend.?limit"
    r"|할당량|한도\s?소진|(?:일일|하루|월간?|사용량?|크레딧).{0,6}한도",
    "rate_limit": r"rate.?limit|too.?many.?requests|throttl|resource.{0,10}exhausted"
    r"|(?:요청|속도|호출).{0,4}(?:제한|한도)",
    "timeout": r"timed?.?out|deadline|시간\s?초과|타임\s?아웃",
    "connection": r"connect|econn|network|unavailable|unreachable|socket|broken.?pipe|gateway|overloaded|no.route.to"
    r"|server.?error|\bssl|protocol.?error|incomplete.?read|chunked.?encoding|\b(?:read|write)error"
    r"|\bdns|\benotfound|gaierror|getaddrinfo|\beai_|name.?resolution|name.or.service|nodename.nor|no.such.host"
    r"|unknown.?host|resolve.host|failed.to.resolve|name.not.resolved|연결|접속|네트워크|서버\s?오류",
    "bug": r"(?:key|type|value|attribute|index|name|syntax|reference|assertion|zerodivision|decode|validation)error"
    r"|nullpointer|\bbug\b|버그",
    "refusal": r"toolerror|refus|denied|forbidden|unauthori[sz]ed|authenticat|permission|not.?found"
    r"|bad.?request|invalid.?(?:argument|request)|declined|rejected|거절|거부|권한",
}
_PATTERNS = {kind: re.compile(signs) for kind, signs in _SIGNS.items()}
_BAD_CERTIFICATE = re.compile(
    r"cert(?:ificate)?.?(?:verif|error|(?:has.|is.)?(?:expired|not.(?:yet.)?valid))"
    r"|certificate.signed.by.unknown|cert.(?:altname|authority|date).invalid"
    r"|(?:self.signed|invalid(?:.peer)?|bad|expired|untrusted|issuer|verify.the.first).cert"
    r"|pkix.path|fingerprint.?mismatch|wrong.version.number|인증서.{0,6}(?:만료|검증|오류|유효하지)"
)
_BAD_KEY = re.compile(
    r"api.?key.(?:is.|has.)?(?:invalid|not.valid|expired)|(?:invalid|incorrect|expired|missing|a.valid).api.?key"
)
_BY_THE_MINUTE = re.compile(r"per.?(?:\d+.?)?(?:min|sec)|/\s?(?:min(?:ute)?|sec(?:ond)?)\b|\b[rtq]p[ms]\b|분당|초당")
BY_THE_DAY = re.compile(r"per.?(?:day|month)|daily|monthly|일일|하루|월간")
# The words of an address name the service, and not what went wrong with it.
_ADDRESS = re.compile(r"""(?:://|host=["']?|(?<!\S)/)[^\s"',]*""")
# A number counts as a status only where the text presents it as one: "order 429 is missing" is no rate limit.
_HTTP_STATUS = re.compile(r"(?:^|(?:http(?:/[\d.]+)?|status|code|error)[\s:='\"_(]{0,4})([45]\d\d)(?![\w.,]\d|\w| ?ms)")
_THREE_DIGITS = re.compile(r"[45](?<!\d.)\d\d(?!\d)")
# Kinds under which a spent quota can hide, and the lack of a kind.
_VAGUE: tuple[Kind, ...] = ("other", "refusal", "rate_limit")
# What LangGraph, Pydantic AI and Strands raise to stop for a person's answer, or to hand control elsewhere.
_PAUSE = re.compile(
    r"(?:\w+\.)*(?:Graph(?:BubbleUp|Interrupt|Drained)|NodeInterrupt|ParentCommand"
    r"|ApprovalRequired|CallDeferred|InterruptException)\b"
    # Langfuse keeps only the message of LangGraph's.
    r"|[(\[]Interrupt\(value="
)


def kind_of(error: str, message: str = "", http_status: int | None = None) -> Kind:
    """An error's own name is believed before its status code, and both before the words of its message."""
    kind = _kind_in(error)
    if kind == "other" and http_status:
        kind = kind_of_status(http_status) or kind
    if kind in _VAGUE:
        described = _kind_in(message)
        kind = described if kind == "other" or described == "quota" else kind
    if kind in ("quota", "rate_limit") and http_status != 402:
        return _kind_of_limit(kind, f"{error[:LONGEST_SEARCHED]} {message[:LONGEST_SEARCHED]}")
    # Clients report a bad certificate as a connection error, but only a person can put it right.
    if kind in ("connection", "other") and (names_bad_certificate(error) or names_bad_certificate(message)):
        return "bug"
    return kind


def kind_of_status(status: int) -> Kind | None:
    """None for an HTTP status that is no failure."""
    if status < 400:
        return None
    return _STATUSES.get(status, "refusal" if status < 500 else "connection")


def is_pause(error: str) -> bool:
    """Whether an error's name, or a text that starts with it, is a framework's pause and so no failure."""
    return bool(_PAUSE.match(error[:LONGEST_EXAMINED]))


def names_bad_certificate(text: str) -> bool:
    text = text[:LONGEST_SEARCHED].lower()
    # The plain search spares nearly every message the slower one.
    suspect = any(word in text for word in ("cert", "pkix", "fingerprint", "version", "인증서"))
    return suspect and bool(_BAD_CERTIFICATE.search(_ADDRESS.sub("", text)))


def names_bad_key(text: str) -> bool:
    """Some services refuse a key with a 400, which says so only in its body."""
    return bool(_BAD_KEY.search(text[:LONGEST_SEARCHED].lower()))


@lru_cache(maxsize=256)
def _kind_of_limit(kind: Kind, text: str) -> Kind:
    """Services call both a "quota" and both a "rate limit". The period tells whether waiting helps."""
    text = _ADDRESS.sub("", text.lower())
    by_the_minute, by_the_day = _BY_THE_MINUTE.search(text), BY_THE_DAY.search(text)
    if by_the_day:
        return kind if by_the_minute else "quota"
    return "rate_limit" if by_the_minute or wait_named_in(text) is not None else kind


def _kind_in(text: str) -> Kind:
    if not text:
        return "other"
    text = text[:LONGEST_EXAMINED].lower()
    # Without their digits, messages that differ only in an id or a time are looked at once.
    worded = _kind_in_words(text.encode(errors="replace").translate(None, b"0123456789"))
    status = _HTTP_STATUS.search(text) if _THREE_DIGITS.search(text) else None
    coded = kind_of_status(int(status[1])) if status else None
    return worded if not coded or (worded == "quota" and coded in _VAGUE) else coded


@lru_cache(maxsize=1024)
def _kind_in_words(words: bytes) -> Kind:
    text = _ADDRESS.sub("", words.decode())
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(text)), "other")


Detail = Literal["bad_certificate", "unknown_host", "broken_reply", "no_results"]

# Sending one of these twice has the effect of sending it once.
IDEMPOTENT_METHODS = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE")
# The server declined for now, and did nothing. After any other 5xx, or a 408, it may have done the work.
_DECLINED_STATUSES = (429, 503, 529)
_STATUSES_OF_A_QUOTA = (400, 403, 429)
_CODES = re.compile(r"""["'](?:[cC]ode|type)["']: ?["']?(\w{1,60})""")
# AWS's codes for "too many requests", which often come with a 400.
THROTTLED = re.compile(r"[tT]hrottl|TooManyRequests|RequestLimitExceeded|ThroughputExceeded")
# An error inside a stream has a code in place of a status.
_STATUSES_OF_CODES = {
    429: re.compile(rf"rate_limit|insufficient_quota|{THROTTLED.pattern}"),
    503: re.compile(r"[oO]verloaded|[sS]erviceUnavailable"),
    500: re.compile(r"server_error|api_error|[iI]nternalServer|[mM]odelStreamError"),
}


@dataclass(frozen=True, slots=True)
class Diagnosis:
    kind: Kind
    # False if the request may have been carried out, and a second one might carry it out again.
    safe_to_repeat: bool = True
    status: int | None = None
    retry_after: float | None = None
    detail: Detail | None = None

    @property
    def transient(self) -> bool:
        """Whether waiting can cure it. A host that does not exist is a connection error that stays."""
        return self.kind in TRANSIENT_KINDS and self.detail != "unknown_host"


def diagnose_reply(status: int, headers: Mapping[str, str], body: str, *, idempotent: bool) -> Diagnosis:
    """`body` is the reply's text in any form. A model's request is always `idempotent`."""
    body = body[:LONGEST_SEARCHED]
    kind, wait = kind_of_status(status) or "other", retry_after(headers)
    if status == 400 and THROTTLED.search(" ".join(_CODES.findall(body))):
        status, kind = 429, "rate_limit"
    if status in _STATUSES_OF_A_QUOTA and _quota_is_spent(status, body, wait):
        kind = "quota"
    if kind not in TRANSIENT_KINDS:
        return Diagnosis(kind, status=status)
    safe = idempotent or status in _DECLINED_STATUSES
    return Diagnosis(kind, safe, status, wait_named_in(body) if wait is None else wait)


def status_named_in(body: str) -> int | None:
    """The status that an error's body stands for, from a code such as 502 or `overloaded_error`, or its message."""
    body = body[:LONGEST_SEARCHED]
    if number := _THREE_DIGITS.search(" ".join(_CODES.findall(body))):
        return int(number[0])
    return next((status for status, pattern in _STATUSES_OF_CODES.items() if pattern.search(body)), None)


def _quota_is_spent(status: int, body: str, wait: float | None) -> bool:
    """A code such as `insufficient_quota` is believed first, then a Retry-After, and the message last."""
    codes = _CODES.findall(body)
    if kind_of(" ".join(codes)) == "quota":
        return True
    return wait is None and "rate_limit_exceeded" not in codes and kind_of("", body, status) == "quota"
