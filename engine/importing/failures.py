"""Whether a tool's output reports a failure, and which kind of failure an error's name or message describes."""

import json
import re
from functools import lru_cache
from typing import Any, Literal

# The simulator's kinds that can be told apart from outside, and one for the rest.
Kind = Literal["connection", "timeout", "rate_limit", "quota", "bug", "refusal", "other"]

LONGEST_EXAMINED = 300

# The first that fits wins: ConnectTimeout is a timeout, and a spent quota is no rate limit.
_SIGNS: dict[Kind, str] = {
    "quota": r"quota(?!ti)|billing.?(?:details|(?:hard.?)?limit|not.?active)|payment.?required"
    r"|insufficient.?(?:credit|funds)|할당량|한도\s?소진|(?:일일|하루|월간?|사용량?|크레딧).{0,6}한도",
    "rate_limit": r"rate.?limit|too.?many.?requests|throttl|resource.?exhausted|(?:요청|속도|호출).{0,4}(?:제한|한도)",
    "timeout": r"timed?.?out|deadline|시간\s?초과|타임\s?아웃",
    "connection": r"connect|econn|network|unavailable|unreachable|socket|broken.?pipe|gateway|overloaded|\benotfound"
    r"|server.?error|\bdns|\bssl|protocol.?error|연결|접속|네트워크|서버\s?오류",
    "bug": r"(?:key|type|value|attribute|index|name|syntax|reference|assertion|zerodivision|decode|validation)error"
    r"|nullpointer|\bbug\b|버그",
    "refusal": r"toolerror|refus|denied|forbidden|unauthori[sz]ed|authenticat|permission|not.?found"
    r"|bad.?request|invalid.?(?:argument|request)|declined|rejected|거절|거부|권한",
}
_PATTERNS = {kind: re.compile(signs) for kind, signs in _SIGNS.items()}
# A quota that is counted by the minute comes back if one waits.
_BY_THE_MINUTE = re.compile(r"per.?(?:minute|second)|분당|초당")
# The words of an address name the service, and not what went wrong with it.
_ADDRESS = re.compile(r"""(?:://|host=["']?|(?<!\S)/)[^\s"',]*""")
# A number counts as a status only where the text presents it as one: "order 429 is missing" is no rate limit.
_HTTP_STATUS = re.compile(r"(?:^|(?:http(?:/[\d.]+)?|status|code|error)[\s:='\"_(]{0,4})([45]\d\d)(?![\w.,]\d|\w| ?ms)")
_THREE_DIGITS = re.compile(r"[45](?<!\d.)\d\d(?!\d)")
# Kinds under which a spent quota can hide, and the lack of a kind.
_VAGUE: tuple[Kind, ...] = ("other", "refusal", "rate_limit")


def kind_of(error: str, message: str = "", http_status: int | None = None) -> Kind:
    """An error's own name is believed before its status code, and both before the words of its message."""
    named = _kind_in(error[:LONGEST_EXAMINED])
    if named not in _VAGUE:
        return named
    if named == "other" and http_status:
        named = kind_of_status(http_status) or named
    if named not in _VAGUE:
        return named
    described = _kind_in(message[:LONGEST_EXAMINED])
    return described if named == "other" or described == "quota" else named


def kind_of_status(status: int) -> Kind | None:
    """None for an HTTP status that is no failure."""
    if status < 400:
        return None
    special: dict[int, Kind] = {402: "quota", 408: "timeout", 429: "rate_limit", 504: "timeout"}
    return special.get(status, "refusal" if status < 500 else "connection")


def error_in(output: object) -> str | None:
    """What a tool's output says went wrong: a JSON object's non-empty `error`, or MCP's `isError`."""
    if isinstance(output, str):
        # Most outputs don't hold the word, and need not be parsed.
        output = json_object(output) if 'rror"' in output else None
    if not isinstance(output, dict):
        return None
    error = output.get("error") or (output.get("isError") is True and (output.get("content") or "isError"))
    if not error:
        return None
    return error.strip() or None if isinstance(error, str) else json.dumps(error, ensure_ascii=False)


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _kind_in(text: str) -> Kind:
    if not text:
        return "other"
    text = text.lower()
    # Without their digits, messages that differ only in an id or a time are looked at once.
    worded = _kind_in_words(text.encode(errors="replace").translate(None, b"0123456789"))
    status = _HTTP_STATUS.search(text) if _THREE_DIGITS.search(text) else None
    coded = kind_of_status(int(status[1])) if status else None
    return worded if not coded or (worded == "quota" and coded in _VAGUE) else coded


@lru_cache(maxsize=1024)
def _kind_in_words(words: bytes) -> Kind:
    text = _ADDRESS.sub("", words.decode())
    kind: Kind = next((kind for kind, pattern in _PATTERNS.items() if pattern.search(text)), "other")
    return "rate_limit" if kind == "quota" and _BY_THE_MINUTE.search(text) else kind
