"""Secrets that their shape gives away: providers' keys, personal numbers, and the random parts of an address.

Korean attaches particles straight to a word ("1234567입니다"), so `\\b` is no use here: every pattern says
itself which neighbours it rules out.
"""

import re
from collections.abc import Iterator

from .named_secrets import FLAGS, MASKED, SHORTEST_RANDOM, Span, holds_a_secret, looks_random

_KEYS = [
    re.compile(pattern, re.VERBOSE | re.ASCII)
    for pattern in (
        r"(?P<secret> -----BEGIN[A-Z ]*PRIVATE\ KEY----- [\s\S]*? (?:-----END[A-Z ]*-----|\Z))",
        r"""(?:header\ value:?|\(b?["'](?i:[\w-]{0,20}(?:authorization|cookie|-key|-token))["'],)
            \ b?["'] (?P<secret>[^"'\n]{1,2000})  # a header as a client's error quotes it""",
        r"IDENTIFIED\ (?:WITH\ \w{1,40}\ )?BY\ (?P<secret>'[^'\n]{1,200}'|\"[^\"\n]{1,200}\")  # SQL",
        r"(?i:(?<![a-z])bearer\s (?=[a-z]{0,40}[\d._-][a-z\d]|[a-z]{16}) (?P<secret>[\w.~+/=-]{5,}[\w=]))",
        r"""(?i:(?<![a-z])(?<!idempotency.)key (?:\ is\ |\ ?[:=]\ ?) | (?<![가-힣])키[는:=]?\ ?)
            (?=[\w-]{0,40}?(?:[A-Za-z]\d|\d[A-Za-z])) (?P<secret>[\w+/=-]{16,})  # a plain "key", if long and random""",
        r"""(?<![A-Za-z\d]) (?P<secret>
              (?:sk|pk|rk)[-_] (?=[\w-]{0,40}[\dA-Z]|[a-z]{16}|[a-z-]{20}) [\w-]{8,}  # OpenAI, Anthropic, Stripe
            | (?:gh[pousr]|hf|gsk|npm|whsec)_ [A-Za-z\d]{16,}               # GitHub, Hugging Face, Groq, npm, Stripe
            | SG\. [\w-]{16,} \. [\w-]{16,}                                 # SendGrid
            | (?:github_pat_|glpat-|xox[a-z]-|xai-|tvly-|pplx-|lsv2_|AIza|ya29\.) [\w-]{10,}
            | \d{8,10}:AA[\w-]{30,}                                         # a Telegram bot
            | A[KS]IA [A-Z\d]{16}                                           # AWS
            | (?<![_-]) eyJ[\w-]{5,} \. [\w-]+ \. [\w-]*                    # a JSON web token
        )""",
    )
]

_DASH = r"[\-‐‑‒–—−－]"
_STARTS_A_NUMBER = r"(?<!\d)(?<!\d\.)"
_BIRTHDAY = r"(?:0[1-9]|1[0-2]) (?:0[1-9]|[12]\d|3[01])"
_RESIDENT_NUMBER = re.compile(
    rf"""{_STARTS_A_NUMBER} (?:
          \d\d {_BIRTHDAY} (?:\s?{_DASH}\s?|\s) [1-8]
        # With no gap it could be a barcode, so the digit for the century has to fit the year of birth.
        | \d\d {_BIRTHDAY} [1256] | [0-3]\d {_BIRTHDAY} [3478]
    ) \d{{6}} (?!\d)""",
    re.VERBOSE,
)
_NAMED_NUMBER = re.compile(
    rf"""(?:card|rrn|resident(?:\ registration)?|카드|주민(?:등록)?|외국인\ ?등록) \s? (?:number|no\.?|번호)?
        (?:\ is|[은는가]|\ ?[:=\#])? \s? (?!\d{{4}}-\d\d-\d\d\b)
        (?P<secret>\d(?:(?:\ ?{_DASH}\ ?|\ )?\d){{12,15}}) (?!{_DASH}?\d)""",
    re.VERBOSE | re.IGNORECASE,
)
# A lookahead, so that candidates may overlap: a year just before a card number makes one that starts too early.
_CARD_NUMBER = re.compile(
    rf"""{_STARTS_A_NUMBER} (?=(?P<secret>
          \d{{4}} (?P<gap>\s?(?:{_DASH}|[./])\s?|\s{{1,2}})
          (?: \d{{4}}(?P=gap)\d{{4}}(?P=gap)\d{{3,4}} | \d{{6}}(?P=gap)\d{{4,5}} )
        | \d{{4}} (?:(?:{_DASH}|\ )?\d{{4}}){{3}} (?!\d)
        | \d{{13,19}}
    )(?!\d))""",
    re.VERBOSE,
)
# Trace ids, span ids and UUIDs hold long runs of digits by chance.
_HEX_ID = re.compile(
    r"""(?<![a-z\d]) (?=[\d-]{0,35}[a-f])
        (?: [a-f\d]{16} | [a-f\d]{32,64} | [a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12} ) (?![a-z\d])""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
# One long number in ten has a card's check digit by chance, so a label that says what it is comes first.
_LABEL = r"""(?: 주문|송장|접수|예약|거래|승인|상품|배송|등기|문서|일련|영수증
    | (?<![a-z])(?:order|invoice|tracking|parcel|booking|reservation|transaction|receipt|serial|ticket|imei) )"""
_NUMBER_WORD = r"[ _-]? (?:번호|numbers?|num|no\.?|ids?|\#)"
_AFTER_A_LABEL = r"""(?:\ is|[은는이가을를도])? [\s:=\#"'\\(\[]{0,6}"""
_LABELLED_NUMBER = re.compile(
    rf"""{_LABEL} (?: {_NUMBER_WORD} {_AFTER_A_LABEL} \d{{4}}(?:[ -]\d{{4}}){{3}}
                    | s?(?:{_NUMBER_WORD})? {_AFTER_A_LABEL} \d{{13,}} (?:,\ ?\d{{13,}})* )""",
    re.VERBOSE | re.IGNORECASE,
)
_WHOLE_LABEL = re.compile(rf"{_LABEL} (?:{_NUMBER_WORD})? $", re.VERBOSE | re.IGNORECASE)
# The shortest number looked for has thirteen digits. Dates and prices have fewer, and are most of what passes here.
_THIRTEEN_DIGITS = re.compile(r"\d(?:\D{0,3}\d){12}")
_YEAR_OR_ROUND_PRICE = re.compile(r"(19|20)\d\d|\d+00")
_FULL_WIDTH_DIGITS = str.maketrans("０１２３４５６７８９", "0123456789")


def keys(text: str) -> Iterator[Span]:
    return (match.span("secret") for pattern in _KEYS for match in pattern.finditer(text))


def personal_numbers(text: str) -> Iterator[Span]:
    if not _THIRTEEN_DIGITS.search(text):
        return
    # These replacements keep every character in its place.
    text = text.translate(_FULL_WIDTH_DIGITS)
    for harmless in (_HEX_ID, _LABELLED_NUMBER):
        text = harmless.sub(lambda found: "x" * len(found[0]), text)
    yield from (match.span() for match in _RESIDENT_NUMBER.finditer(text))
    yield from (match.span("secret") for match in _NAMED_NUMBER.finditer(text))
    yield from (match.span("secret") for match in _CARD_NUMBER.finditer(text) if _is_card(match))


def is_labelled_number(name: object, value: object) -> bool:
    """Whether a dict's entry is a long number under a name such as "order_id"."""
    is_long = value >= 10**12 if type(value) is int else isinstance(value, str) and len(value) > 12 and value.isdigit()
    return is_long and isinstance(name, str) and _WHOLE_LABEL.search(name) is not None


def _is_card(candidate: re.Match[str]) -> bool:
    groups = re.findall(r"\d+", candidate["secret"])
    if candidate["gap"]:
        if all(map(_YEAR_OR_ROUND_PRICE.fullmatch, groups)):
            return False
        # Grouped like a card, it is one even with a typing error. For prices such as 1590, the check digit decides.
        if not all(group.endswith("0") for group in groups):
            return True
    digits = [int(digit) for digit in "".join(groups)]
    luhn_sum = sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    # Timestamps start with 1, which no card does. Of thirteen digits, only a Visa's 4 is not a barcode.
    return luhn_sum % 10 == 0 and (digits[0] == 4 if len(digits) == 13 else digits[0] > 1)


_BEFORE_THE_HOST = [
    re.compile(pattern, FLAGS)
    for pattern in (
        r"://[^\s/:@\[]{0,100}: (?P<secret>[^\s/]{1,200} | (?!\d+/)[^\s@]{1,200})@",
        # Go's and Oracle's connection strings, and one that is written without its scheme.
        r"""(?<![\w.:/-]) (?!\d\d?:\d\d@) [\w.-]{1,64}+ : (?!//) (?P<secret>\S{1,200})
            @ (?: (?:tcp[46]?|unix)\( | /\w | (?!sha\d)[\w.-]{1,100}+:\d{2,5}\b )""",
        r"(?:oracle:\w{1,8}:|sqlplus\ ) \w{1,64} / (?P<secret>[^\s@]{1,200}) @",
    )
]
_TOKEN_AS_USER = re.compile(r"://(?P<secret>[\w.~-]{16,200}+):?@")
# requests writes the host and the path apart: "(host='a.test', port=443): Max retries exceeded with url: /path".
_ADDRESS = re.compile(
    rf"""(?: ://(?P<host>[^\s/"'<>]{{1,300}}+) | host='(?P<pool>[\w.-]{{1,300}}+)'[^/\n]{{0,80}}+ | (?<![\w/:.-]) )
        (?P<path>/(?:[!#-&*-;=@-Z_a-z~]|{MASKED})++)""",
    re.VERBOSE,
)
# Most paths have only short segments, and belong to no hook or bot.
_WORTH_READING = re.compile(rf"/(?:[^/\s]{{{SHORTEST_RANDOM}}}|[Bb]ot\d)|[Hh]ook")
_SEGMENT = re.compile(r"[^/#.,;:!]++(?:[.,;:!]++[^/#.,;:!]++)*+")
_BOT_TOKEN = re.compile(r"bot\d+(?::|%3A)[\w-]+", re.IGNORECASE)
_ANNOUNCES_A_SECRET = re.compile(r"hook|(?<![a-z])(?:bot|(?:api)?key|token|secret|reset|verify|invite)s?(?![a-z])")
_VERSION = re.compile(r"v\d+")
# Words run together, as in "oauth2callback" or "GetOrderStatus", and a UUID, which after a version is an id.
_ROUTE_OR_ID = re.compile(r"(?:[A-Z]?[a-z]{2,20}+\d?|By|Id|Of|To){1,8}|[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}")
_SIGNATURE = re.compile(r"(?:[?&;]|\b(?=sig=))(?:[\w-]{0,20}[_-])?sig(?:nature)?=(?P<secret>[\w%+/=.~-]+)", FLAGS)
# These names have everyday meanings too. Many services take an application's "id" as its key.
_DOUBTFUL_NAME = r"""(?:
      (?:x[_-])? (?:app|application|api|client|consumer|access|auth|developer|license|subscription|partner)
      [_.-]? (?:id|code)?
    | code | ticket | sid | jwt | hmac | ak | [a-z]{1,9}key
)"""
_DOUBTFUL_PARAMETER = re.compile(rf"[?&;]{_DOUBTFUL_NAME}=(?P<secret>[\w%+/=.~-]+)", FLAGS)
# In an address that is itself a parameter, ? and & are %3F and %26, and = is %3D.
_ENCODED_PARAMETER = re.compile(r"%(?:3F|26)(?P<name>[\w-]{1,40}+)%3D(?P<secret>(?:[\w.~-]|%(?!26))++)", FLAGS)
_ENCODED_DOUBTFUL_PARAMETER = re.compile(rf"%(?:3F|26){_DOUBTFUL_NAME}%3D(?P<secret>(?:[\w.~-]|%(?!26))++)", FLAGS)


def address_secrets(text: str) -> Iterator[Span]:
    if "@" in text:
        yield from (found.span("secret") for pattern in _BEFORE_THE_HOST for found in pattern.finditer(text))
        yield from _if_random(_TOKEN_AS_USER.finditer(text))
    if "=" in text:
        if "sig" in text.lower():
            yield from (found.span("secret") for found in _SIGNATURE.finditer(text))
        yield from _if_random(_DOUBTFUL_PARAMETER.finditer(text))
    if "%" in text:
        encoded = _ENCODED_PARAMETER.finditer(text)
        yield from (found.span("secret") for found in encoded if holds_a_secret(found["name"], found["secret"]))
        yield from _if_random(_ENCODED_DOUBTFUL_PARAMETER.finditer(text))
    if "/" in text and _WORTH_READING.search(text):
        for address in _ADDRESS.finditer(text):
            yield from _path_secrets(address)


def _if_random(matches: Iterator[re.Match[str]]) -> Iterator[Span]:
    return (found.span("secret") for found in matches if looks_random(found["secret"]))


def _path_secrets(address: re.Match[str]) -> Iterator[Span]:
    """An id follows the name of its collection. A key follows a word such as "webhook", or stands where no id would."""
    host = (address["host"] or address["pool"] or "").lower()
    segments = list(_SEGMENT.finditer(address.string, *address.span("path")))
    words = ["", *(segment[0].lower() for segment in segments), ""]
    announced = "hook" in host or address["path"].startswith("/services/T")
    for segment, before, after in zip(segments, words, words[2:], strict=False):
        announced = announced or bool(_ANNOUNCES_A_SECRET.search(before))
        no_id_here = (_VERSION.fullmatch(before) or after in ("json", "xml")) and not _ROUTE_OR_ID.fullmatch(segment[0])
        ends_a_hook = host.startswith(("hook.", "hooks.")) and not after
        if ends_a_hook or _BOT_TOKEN.fullmatch(segment[0]) or ((announced or no_id_here) and looks_random(segment[0])):
            yield segment.span()
