"""Secrets that their name gives away: in a sentence, in a field, or among a command's arguments.

Each finder yields the spans to mask. The plainer the link between name and value, the less the value has to look like
a secret: anything after "password=" goes, but after "the pin is" only what is no word.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

Span = tuple[int, int]

MASK = "[masked]"
# Text is masked until nothing changes, so a pattern has to read a mask as it read the value.
MASKED = re.escape(MASK)

FLAGS = re.VERBOSE | re.IGNORECASE

COPULA = "입니다|이에요|예요|이야|야|이고요?|인데요?|이며|이다"
# A value ends at a space, before any Korean ending and closing punctuation.
END = rf"""(?=(?:{COPULA}|으?로)?[,;.?)}}"'”’]{{0,4}}(?:\s|\Z) | \\?["'][,}}\]])"""
WORD = rf"\S+?{END}"
QUOTED = r"""(?:
    b?\\?"(?:\\[^"\n]|\\"(?![\s,}])|[^"\\\n]){1,200}\\?" | b?'[^'\n]{1,200}' | [“‘][^”’\n]{1,200}[”’]
)"""

SHORTEST_RANDOM = 16
_RUN = re.compile(r"[A-Za-z\d]{12,}")
_UUID = re.compile(r"[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}", re.IGNORECASE)
_CHANGE_OF_CLASS = re.compile(r"[a-z][A-Z\d]|[A-Z]\d|\d[A-Za-z]")


def looks_random(value: str) -> bool:
    """True of a generated key, and false of a slug such as "use-effect-2026-guide" or a plain number."""
    if len(value) < SHORTEST_RANDOM:
        return False
    value = value[:200]
    long_runs = (run for run in _RUN.findall(value) if not run.isdigit())
    return (
        any(len(run) >= 24 or not run.isalpha() for run in long_runs)
        or len(_CHANGE_OF_CLASS.findall(value)) >= 5
        or bool(_UUID.search(value))
    )


_NAME = r"""(?:
      pass(?:word|wd|phrase|code)s? | (?<![a-z]) (?:pwd?|pin(?:[ _]?(?:code|number|번호))?|otp|cv[cv])
    | (?<=_)pass | (?<![a-z])pass(?=[=:])
    | secret | token | credentials? | authorization | cookie | session[_-]?id
    | (?:api|access|secret|private|auth|license|service|subscription)[ _-]?(?:key|키) | (?<=[?&])key
    | (?:비밀|핀|인증)\s?번호 | 비번 | 암호 | 패스워드 | 토큰 | 시크릿 | (?:인증|비밀|액세스|접근|시크릿|서비스)\s?키
)"""

# What stands between the name and the value.
_SIGN = r"""\\?["']?\]?\*{0,2} [은는]? [ \t]{0,9} (?:=>|->|→|[:=：]) (?:\*\*\ )? \s{0,9}"""
_IS = r"(?:\ (?:for|of|to)(?:\ \S{1,40}){1,3}?)? (?:\ is|\ was|['’]s):?\ {1,9}"
_PARTICLE = r"[은는이가을를도]요?\ ?"

_ASCII_WORD = r"[!-~]*[a-z\d!@\#$%^&*=]"
_ODD_WORD = rf"(?=\S{{4}})(?=\S{{0,40}}?(?:\d|[!@\#$%^&*_][^\s*!])){WORD}"

# What follows such a name in ordinary talk.
_STATE = r"""(?:
      wrong|(?:in)?correct|(?:in)?valid|expired|required|missing|empty|weak|strong|safe|fine|ok|okay|pending|lost
    | changed|reset|locked|needed|revoked|rejected|accepted|forgotten|unknown|hidden|stored|sent|set|used
    | broken|gone|about|going|getting|always|never|case.(?:in)?sensitive|case|out|supposed|shown|showing|expiring
    | not|no|too|very|still|now|also|being|the|an?|my|your|in|on|to|that|what|it
)(?![^\s,;.?!])"""
_KOREAN_STATE = "필수|비밀|무엇|뭐|얼마|어디|만료|오류|변경|그대로|없|아니|무효|유효|정상"
_FIGURE = r"""(?:
      \d{4}[-./]\d\d?[-./]\d\d? | \d{1,3}(?:,\d{3})+
    | [\d.~]{1,12}\ ?(?:원|만|won|개|자|글자|회|번|일|분|초|시간|년|월|mm)
)(?![a-z\d!@\#$%^&*])"""

_NAMES = re.compile(_NAME, FLAGS)
_WHOLE_NAME = re.compile(rf"{_NAME}\s*$", FLAGS)

# An Authorization header's scheme is any word before its credentials, which are one word or a list of parameters.
_SCHEME = r"[a-z][a-z_-]{1,19}(?:\d[a-z-]{0,12}sha-?\d{1,3}|\d{1,3}(?=\ \S{16}))?"
_PARAMETER = r"""[\w-]{1,40}=(?:"[^"\n]{0,2000}"|[^\s,"']++)"""
_CREDENTIALS = rf"(?:{_PARAMETER},\ ?){{1,20}}{_PARAMETER} | (?![a-z]{{1,15}}\b{END}) (?=\S{{8}}) {WORD}"
# People choose words as passwords. A token, a key or a PIN is never a word, so "the pin is bent" is a sentence.
_MAY_BE_A_WORD = r"(?:(?<=word)|(?<=words)|(?<=wd)|(?<=pw)|(?<=phrase)|(?<=passcode)|(?<=secret))"
_PLAIN_WORD = rf"(?-i:[A-Za-z][a-z]{{0,14}}(?:-[a-z]{{2,9}})?|\d\d?)!?{END}"

# Tried where a name ends; the first that fits wins.
_VALUES = [
    re.compile(pattern, FLAGS)
    for pattern in (
        r"(?<=cookie):\ ? (?P<secret>[\w-]{1,80}=[^\n]*)",
        r"> (?P<secret>[^<\n]{1,200}) </",
        r"(?<=[?&]key)= (?P<secret>[^\s&]+)",
        rf"(?<=authorization){_SIGN} {_SCHEME}\ {{1,9}} (?P<secret>{_CREDENTIALS})",
        rf"(?<=authorization){_SIGN} (?!(?:bearer|basic|token)\ ) (?P<secret>(?-i:(?=[A-Z])){_SCHEME}\ {WORD})",
        rf"{_SIGN} (?:(?:bearer|basic|token)\ )? (?P<secret>{QUOTED}|{WORD})",
        rf"{_MAY_BE_A_WORD} {_IS} (?!{_STATE}) (?P<secret>{QUOTED}|{WORD})",
        rf"{_IS} (?!{_STATE}|{_PLAIN_WORD}|{_FIGURE}) (?P<secret>{QUOTED}|{WORD})",
        rf"(?:{_PARTICLE}|\ -\ |\ ?\(|\s) (?!{_FIGURE}) (?P<secret>{QUOTED}|{_ODD_WORD})",
        rf"\ (?P<secret>[a-z]{{16,}}) {END}",
        # After a Korean name, a word in Latin letters or digits is not part of the sentence.
        rf"(?:[은는이가]|(?<=[호번드]))\ ? (?!{_FIGURE}) (?=[a-z\d][!-~]{{3}}) (?P<secret>{_ASCII_WORD})",
        rf"[은는]\ (?!{_KOREAN_STATE}) (?P<secret>[가-힣]{{2,20}}?) (?=(?:{COPULA})(?![가-힣]))",
        r"(?<=cv[cv])[은는]?\ ? (?P<secret>\d{3,4})(?!\d)",
    )
]
_LONGEST_SIGN = 2

# "ID/PW: kim / kim1234": the first value is not the password. Both go, in case they are the other way round.
_USER_AND = re.compile(r"(?:(?<![a-z])id|user(?:\ ?name)?|login|아이디|계정)\ ?(?:[/,&·와과]|이?랑|and)\ ?$", FLAGS)
_LONGEST_USER_AND = 16
_PAIR = re.compile(
    rf"""(?:{_SIGN}|\ (?:are|is)\ |{_PARTICLE}|\ )
        (?P<secret> [a-z\d][\w.@+-]{{0,60}} (?:\ ?/\ ?|,\ ?|\ and\ |\ (?={_ODD_WORD}))
                    (?!{_FIGURE}) (?=[!-~]){WORD} )""",
    FLAGS,
)

# "I changed my password to Summer2026!": a few words on, letters mixed with digits still give it away.
_PASSWORD = re.compile(r"pass(?:word|wd|phrase)s?|pwd?|비밀\s?번호|비번|암호|패스워드", FLAGS)
_NEXT_WORDS = re.compile(r"""[가-힣]{0,4} (?:\ (?:[^\s.,;?"]|\.(?=\S)){1,80}){1,6}""", FLAGS)
_MIXED_WORD = re.compile(
    rf"(?<=\ ) (?!{_FIGURE}) (?=\S*?[a-z]) (?=\S*?\d) [a-z\d!@\#$%^&*_]{{6,}} (?![a-z\d!@\#$%^&*_.:=/-])", FLAGS
)


def named_secrets(text: str) -> Iterator[Span]:
    covered = 0
    for name in _NAMES.finditer(text):
        # A name inside a secret is part of it. At its very end, as in "secret: token: abc", it starts another.
        if name.end() < covered - _LONGEST_SIGN:
            continue
        after_user = _USER_AND.search(text, max(0, name.start() - _LONGEST_USER_AND), name.start())
        patterns = [_PAIR, *_VALUES] if after_user else _VALUES
        if value := next(filter(None, (pattern.match(text, name.end()) for pattern in patterns)), None):
            covered = max(covered, value.end())
            yield value.span("secret")
        if _PASSWORD.fullmatch(name[0]) and (words := _NEXT_WORDS.match(text, name.end())):
            yield from (word.span() for word in _MIXED_WORD.finditer(text, *words.span()))


# A word, a date, a time, an amount, a small number, or a reference such as PA-20417.
_ORDINARY_WORD = re.compile(
    rf"""[(*_]* (?:
          (?-i: (?:[A-Za-z][a-z]{{0,14}} | [A-Z]{{2,15}}) (?:[-/'’][A-Za-z][a-z]{{0,14}})* | [A-Z]{{1,4}}-\d{{1,8}} )
        | [$€£₩]? (?:{_FIGURE} | \d\d?(?:[.:/~–-]\d\d?)* (?:%|st|nd|rd|th)?) [가-힣]* | [$€£₩][\d.]{{1,9}} | [가-힣]+
    ) [)*_,;:.!?…]*""",
    FLAGS,
)


# What stands before the value of a setting or a header: "password=", "DB_PASSWORD:", "x-api-key:" or "Bearer".
_SETTING = re.compile(r"(?: [=>] | (?:\w_|\bx-)[a-z-]{1,20}: | \bbearer ) \s*$", FLAGS)
_LONGEST_SETTING = 40


def is_prose(text: str, span: Span) -> bool:
    """Whether what follows a secret's name reads on as a sentence. A setting's value never does."""
    start, end = span
    is_setting = _SETTING.search(text, max(0, start - _LONGEST_SETTING), start)
    return not is_setting and all(map(_ORDINARY_WORD.fullmatch, text[start:end].split()))


@lru_cache(maxsize=1024)
def ends_in_a_secret_s_name(name: str) -> bool:
    """True of a field's name such as "db_password"."""
    return _WHOLE_NAME.search(name) is not None


# "if_random" is for names with everyday meanings too: `project_key` may hold "SHOP", or a key.
Secrecy = Literal["always", "if_random", "never"]

LONGEST_NAME = 80

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[가-힣]+")
_ALWAYS = re.compile(
    r"""pass(?:word|wd|phrase|code) | \b(?:pwd|secrets?|credentials?|creds|cookies)\b | 비밀\ ?번호
      | \b(?:db|user|admin|root|store|key)?(?:pw|pass)$
      | \b(?:api|access|private|auth|account|app|client|consumer|master|admin|signing|encryption|shared|ssh)\ ?keys?\b
      | \b(?:access|refresh|auth|api|bearer)\ ?tokens?\b | token\ (?:value|string)$""",
    re.VERBOSE,
)
_IF_RANDOM = re.compile(r"\b(?:tokens?|keys?|auth|authorization|authentication|signature|jwt|session$)\b")
# Many services take an application's "id" as its key.
_APPLICATION_ID = re.compile(r"\b(?:app|api)\ ?(?:id|code)$")
# A field that is about a secret, and a key that is no secret.
_NEVER = re.compile(
    r"""\b(?:count|type|length|len|policy|url|uri|endpoint|file|path|dir|name|id|arn|limit|usage|at|in|on|date|ttl|age
          |expiry|expires|expired|required|enabled|changed|status|method|mode|error|field|label|strength|reset|stdin)$
      | ^keys?$ | \b(?:idempotency|public|cache|partition|row|sort|object|foreign|dedup\w*)\ keys?$
      | \b(?:boarding|day|first|second)\ pass$""",
    re.VERBOSE,
)
_FIELD = re.compile(
    rf"""(?<![\w-]) -{{0,2}} (?P<name>[^\W\d][\w-]{{2,{LONGEST_NAME}}}+) \\?["']? [ \t]{{0,3}} [:=] [ \t]{{0,3}}""",
    FLAGS,
)
_ANY_VALUE = re.compile(
    rf"(?!(?:true|false|none|null)\b) (?P<secret>{QUOTED} | (?:[\w+/%-]++={{0,2}}|{MASKED})(?=[;&]) | {WORD})", FLAGS
)
_KEY_LIKE_VALUE = re.compile(r"""(?:b?\\?["'])? (?P<secret>[\w+/%.~-]*[\w+/]={0,2})""", FLAGS | re.ASCII)
_USER_AND_PASSWORD = re.compile(
    rf"""auth (?:\\?["']?\ ?[:=]\ ?[(\[] | \() {QUOTED} ,\ ? (?P<secret>{QUOTED})""",
    FLAGS,
)


# Browsers' archives, Postman and OpenTelemetry write a header as {"name": "Authorization", "value": "…"}.
_NAME_AND_VALUE = re.compile(
    rf"""["'](?:name|key)\\?["']:\ ? \\?["'](?P<name>[\w.-]{{1,{LONGEST_NAME}}}+)\\?["'] ,\ ?
         \\?["']value\\?["']:\ ? (?P<secret>{QUOTED})""",
    FLAGS,
)


def field_secrets(text: str) -> Iterator[Span]:
    if "value" in text:
        pairs = _NAME_AND_VALUE.finditer(text)
        yield from (
            pair.span("secret") for pair in pairs if holds_a_secret(pair["name"], pair["secret"].strip("\\\"'"))
        )
    if "(" in text or "[" in text:
        yield from (found.span("secret") for found in _USER_AND_PASSWORD.finditer(text))
    if ":" not in text and "=" not in text:
        return
    covered = 0
    for field in _FIELD.finditer(text):
        secrecy = secrecy_of(field["name"])
        # A name that ends in "password" or the like is `named_secrets`' to read.
        if secrecy == "never" or field.end() <= covered or ends_in_a_secret_s_name(field["name"]):
            continue
        value = (_ANY_VALUE if secrecy == "always" else _KEY_LIKE_VALUE).match(text, field.end())
        if value and (secrecy == "always" or looks_random(value["secret"])):
            covered = value.end()
            yield value.span("secret")


def holds_a_secret(name: object, value: object) -> bool:
    """Whether a dict's entry is a secret as a whole."""
    if isinstance(name, bytes):
        name = name.decode("latin-1")
    if not isinstance(name, str):
        return False
    if ends_in_a_secret_s_name(name):
        return True
    secrecy = secrecy_of(name)
    if secrecy == "never" or value is None or isinstance(value, bool):
        return False
    if isinstance(value, list | tuple) and name.lower().endswith("auth"):
        return True
    return secrecy == "always" or (isinstance(value, str) and _is_one_key(value))


def _is_one_key(value: str) -> bool:
    """With or without a scheme before it."""
    return value.count(" ") <= 1 and looks_random(value.rpartition(" ")[2])


@lru_cache(maxsize=1024)
def secrecy_of(name: str) -> Secrecy:
    words = " ".join(_WORDS.findall(name[-LONGEST_NAME:])).lower()
    if _APPLICATION_ID.search(words):
        return "if_random"
    if _NEVER.search(words):
        return "never"
    return "always" if _ALWAYS.search(words) else "if_random" if _IF_RANDOM.search(words) else "never"


# Between two arguments. A real list is joined by the one character that no argument can hold.
_JOINT = "\0"
_GAP = r"""(?: \x00 | \\?["'],\ ?\\?["'] | \ {1,9} )"""
_VALUE = rf"""(?!-[-a-z]) (?P<secret>
      (?<=\x00)[^\x00]+ | (?<=')[^'\n]+ | (?<=")[^"\n]*[^"\n\\] | {QUOTED} | \S{{0,500}}[^\s"'`,.]
)"""
_STARTS = r"""(?<![^\s\x00"'`])"""
_IN_A_SENTENCE = r"(?<=\ )(?:flag|option|argument|is|was|must|requires|needs|and|or|to|with)\b"
_LONG_FLAG = re.compile(rf"{_STARTS} --?(?P<name>[a-z][\w-]{{1,60}}+) (?={_GAP} (?!{_IN_A_SENTENCE}) {_VALUE})", FLAGS)
_ON_THE_SAME_LINE = r"[^\n;|&]{0,200}?"
# A short flag means what its program says: -p is a port to most.
_SHORT_FLAGS = [
    re.compile(pattern, re.VERBOSE)
    for pattern in (
        rf"""(?:{_STARTS}(?:-u|--user|--proxy-user) | \bcurl {_ON_THE_SAME_LINE} {_STARTS}-U) (?:{_GAP}|=) ["']?
             (?!\d+:\d+\b) [\w.@\\-]{{1,80}}+ : (?P<secret>[^\s\x00"']+)""",
        rf"""\b(?:mysql|mariadb)\w{{0,9}} {_ON_THE_SAME_LINE} {_STARTS} -p (?P<secret>'[^'\s,]+'|[^\s\x00"']+)""",
        rf"\b(?:sshpass|login|mongo\w{{0,9}}) (?:(?!\bssh\b)[^\n;|&]){{0,200}}? {_STARTS} -p {_GAP} {_VALUE}",
        rf"\b(?:sqlcmd|bcp|unzip|zip) {_ON_THE_SAME_LINE} {_STARTS} -P {_GAP} {_VALUE}",
        rf"\bldap\w{{1,9}} {_ON_THE_SAME_LINE} {_STARTS} -w {_GAP} {_VALUE}",
        rf"\bredis-cli {_ON_THE_SAME_LINE} {_STARTS} -a {_GAP} {_VALUE}",
    )
]
_A_FLAG = re.compile(rf"{_STARTS} --?[a-z]", FLAGS)


def argument_secrets(text: str) -> Iterator[Span]:
    if "-" not in text or not _A_FLAG.search(text):
        return
    yield from (flag.span("secret") for flag in _LONG_FLAG.finditer(text) if _takes_a_secret(flag))
    yield from (found.span("secret") for pattern in _SHORT_FLAGS for found in pattern.finditer(text))


def secret_arguments(arguments: Sequence[str]) -> set[int]:
    """The places in a list of arguments that hold a secret."""
    spans = sorted(argument_secrets(_JOINT.join(arguments)), reverse=True)
    places = set()
    for place, end in enumerate(itertools.accumulate(len(argument) + 1 for argument in arguments)):
        while spans and spans[-1][0] < end:
            spans.pop()
            places.add(place)
    return places


def _takes_a_secret(flag: re.Match[str]) -> bool:
    name, value = flag["name"], flag["secret"]
    return (
        looks_random(value) if name == "key" else holds_a_secret(name, value) and not name.startswith(("no-", "ask-"))
    )
