"""Settings as people hand them to us, in a box, a TOML file or a link, and the error that says what to correct.

An error names the key or the line, and says what is allowed. A link's token is a format version, a dot, and deflated
JSON in URL-safe base64.
"""

import base64
import contextlib
import difflib
import json
import re
import tomllib
import unicodedata
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, time
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, model_validator

from ..text import Message, redact, render, say
from .spreadsheets import AmbiguousNumberError, Numbers


class InputError(ValueError):
    """Pages show `message` in the visitor's language; the command line prints it and exits with status 2."""

    def __init__(self, message: Message) -> None:
        # The message may quote the input, and the input may hold a secret.
        self.message = redact(message)
        super().__init__(render(self.message, "en"))


@contextmanager
def naming(place: Message | str) -> Iterator[None]:
    """Puts where it happened, such as a file's or a field's name, before any InputError from inside."""
    try:
        yield
    except InputError as error:
        raise InputError(say("input.at", key=place, problem=error.message)) from None


MOST_PROBLEMS_SHOWN = 5
LONGEST_QUOTE = 60

_SURROGATE = re.compile("[\ud800-\udfff]")

Unit = Literal["seconds", "share", "percent"]


def name_key(name: str) -> str:
    """The form in which names are compared: case, surrounding spaces, width and composition don't count."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def quote(value: object) -> str:
    try:
        # Masked first: a secret cut in half might no longer be recognised.
        shown = str(value).lower() if isinstance(value, bool | date | time) else repr(redact(value))
    except (RecursionError, ValueError):
        return "…"  # Nested too deeply to print, or a number of thousands of digits.
    return shown if len(shown) <= LONGEST_QUOTE else shown[:LONGEST_QUOTE] + "…"


def unknown_name(key: str, name: str, allowed: Collection[str]) -> Message:
    close = difflib.get_close_matches(name_key(name)[:LONGEST_QUOTE], allowed, n=1)
    hint = say("input.did_you_mean", name=close[0]) if close else say("text.nothing")
    return say("text.sentences", parts=(say(key, name=quote(name), allowed=tuple(allowed)), hint))


class SettingsTable(BaseModel):
    """A table of a settings file. It is frozen, and refuses keys that it does not know."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: object, info: ValidationInfo) -> object:
        if type(data) is cls:
            return data
        if not isinstance(data, dict):
            raise InputError(say("input.not_a_table", value=quote(data)))
        table = {}
        for key, value in data.items():
            name = name_key(str(key))
            if name not in cls.model_fields:
                problem = unknown_name("input.unknown_key", str(key), cls.model_fields)
                # In TOML, a line added at the end of a file lands in the last table.
                if name in (info.context or ()) and not isinstance(value, dict):
                    problem = say("text.sentences", parts=(problem, say("input.belongs_at_top")))
                raise InputError(problem)
            if name in table:
                raise InputError(say("input.twice", name=quote(key)))
            table[name] = value
        return {name: value for name, value in table.items() if value is not None}


def check_version(value: object, known: int) -> None:
    if isinstance(value, bool) or value not in (known, str(known)):
        with naming("version"):
            raise InputError(say("input.version", known=known, value=quote(value)))


class VersionedTable(SettingsTable):
    """A whole settings file. A newer file's unknown keys are only a symptom, so its version is looked at first."""

    FORMAT_VERSION: ClassVar[int] = 1
    version: int = FORMAT_VERSION

    @model_validator(mode="before")
    @classmethod
    def _known_version(cls, data: object) -> object:
        for key, value in data.items() if isinstance(data, dict) else ():
            if name_key(str(key)) == "version" and value is not None:
                check_version(value, cls.FORMAT_VERSION)
        return data


TableT = TypeVar("TableT", bound=SettingsTable)


def validate(table: type[TableT], data: object) -> TableT:
    """Raises InputError, with a sentence for each key that is wrong."""
    try:
        return table.model_validate(data, context=table.model_fields)
    except ValidationError as invalid:
        problems = []
        for error in invalid.errors()[:MOST_PROBLEMS_SHOWN]:
            cause = error.get("ctx", {}).get("error")
            problem = (
                cause.message if isinstance(cause, InputError) else say("input.wrong", value=quote(error["input"]))
            )
            key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
            problems.append(say("input.at", key=key.lstrip("."), problem=problem) if key else problem)
        raise InputError(say("text.sentences", parts=tuple(problems))) from None


def number_between(
    value: Any, low: float, high: float, *, whole: bool = False, above: bool = False, unit: Unit | None = None
) -> float:
    """A number from `low` (or `above` it) to `high`, from a file or a box. Text may have a unit: 500 ms, 70%."""
    parsed: Any = _typed_number(value, unit) if isinstance(value, str) else value
    is_number = isinstance(parsed, int | float) and not isinstance(parsed, bool)
    if not is_number or not (low < parsed if above else low <= parsed) or not parsed <= high or (whole and parsed % 1):
        key = "input.whole_number" if whole else "input.number_above" if above else "input.number"
        raise InputError(say(key, low=low, high=high, value=quote(parsed)))
    return int(parsed) if whole else float(parsed)


def _typed_number(text: str, unit: Unit | None) -> float | str:
    """What is no number comes back as it is, to be refused together with the limits."""
    digits = text.strip()
    per_cent = unit in ("share", "percent") and digits.endswith(("%", "％"))
    try:
        with contextlib.suppress(ValueError):
            return _tidy(float(digits))
        number, milliseconds = Numbers((), (), separator=",").read(digits[:-1].strip() if per_cent else digits)
    except AmbiguousNumberError:
        raise InputError(say("input.ambiguous_number", value=quote(text))) from None
    except ValueError:
        return text
    if milliseconds:
        return _tidy(round(number * milliseconds / 1000, 12)) if unit == "seconds" else text
    return _tidy(round(number / 100, 12) if per_cent and unit == "share" else number)


def _tidy(number: float) -> float:
    # So that a refusal quotes 150, and not 150.0.
    return int(number) if number.is_integer() else number


def number(
    low: float, high: float, *, whole: bool = False, above: bool = False, unit: Unit | None = None
) -> BeforeValidator:
    return BeforeValidator(lambda value: number_between(value, low, high, whole=whole, above=above, unit=unit))


def typed_percent(text: str, *, least: float = 0) -> float:
    """From `least` to 100, with or without its sign. An empty box is 0."""
    return number_between(text.strip() or 0, least, 100, unit="percent")


def choice(choices: object) -> BeforeValidator:
    """One of a Literal's values."""
    allowed = get_args(choices)

    def check(value: object) -> str:
        if not isinstance(value, str) or name_key(value) not in allowed:
            raise InputError(say("input.choice", allowed=allowed, value=quote(value)))
        return name_key(value)

    return BeforeValidator(check)


def checked_text(value: object, longest: int) -> str:
    if not isinstance(value, str) or _SURROGATE.search(value):
        raise InputError(say("input.text", value=quote(value)))
    # macOS may store Korean letter by letter; composed, it has its ordinary length and matches as usual.
    composed = unicodedata.normalize("NFC", value).strip()
    if len(composed) > longest:
        raise InputError(say("input.too_long", longest=longest, length=len(composed)))
    return composed


def optional_text(longest: int) -> BeforeValidator:
    """Text, where a blank one counts as not given."""
    return BeforeValidator(lambda value: checked_text(value, longest) or None)


def switch() -> BeforeValidator:
    def check(value: object) -> bool:
        word = name_key(str(value))
        if word not in ("true", "false"):
            raise InputError(say("input.choice", allowed=("true", "false"), value=quote(value)))
        return word == "true"

    return BeforeValidator(check)


MAX_FILE_BYTES = 256 * 1024

# tomllib's time and memory grow with the square of a dotted key's length, so one of 32 parts never reaches it.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_ENDLESS_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}\.){{32}}", re.MULTILINE | re.ASCII)


def read_file(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Reads one byte past the limit at most, which is enough for the parser to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(say("input.unreadable", path=str(path), reason=error.strerror)) from None


def decoded(content: bytes, encoding: str | None = None) -> tuple[str, str] | None:
    """The text and its encoding: the given one, or the first valid one of those that Excel and editors save in."""
    import charset_normalizer  # Most commands read no such file, and do not wait for the import.

    # A sample of one character leaves only the question of which encoding is valid, UTF-8 first. With more, the
    # library takes a trace's punctuation for noise, and prefers to read a clean "×" or "検索" as Korean.
    encodings = [encoding] if encoding else ["utf_8", "cp949", "cp1252", "utf_16"]
    found = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=1, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    return None if found is None else (str(found), found.encoding)


def parse_toml(content: bytes | str) -> dict[str, Any]:
    raw = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(say("input.file_too_large", kib=MAX_FILE_BYTES // 1024))
    try:
        source = re.sub(r"\r\n?", "\n", raw.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(say("input.not_utf8", line=raw.count(b"\n", 0, error.start) + 1)) from None
    if _ENDLESS_KEY.search(source):
        raise InputError(say("input.absurd"))
    try:
        return tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(source, str(error)) from None
    except (RecursionError, ValueError):
        raise InputError(say("input.absurd")) from None


def _syntax_error(source: str, complaint: str) -> InputError:
    lines = source.rstrip(" \t\n").split("\n")
    # Before Python 3.14 the position is only in the text, and is missing at the end of the file.
    position = re.search(r"\(at line (\d+), column (\d+)", complaint)
    number = min(int(position[1]), len(lines)) if position else len(lines)
    culprit = lines[number - 1][int(position[2]) - 1 :][:1] if position else ""
    if culprit not in ("", " ") and unicodedata.category(culprit) in ("Zs", "Cf"):
        return InputError(say("input.odd_space", line=str(number), code=f"U+{ord(culprit):04X}"))
    detail = complaint.rpartition(" (at ")[0]
    return InputError(say("input.syntax", line=str(number), text=quote(lines[number - 1].strip()), detail=detail))


LINK_VERSION = "1"
# Common proxies refuse a request line past 8 KiB.
MAX_TOKEN_LENGTH = 7_500


def pack(settings: Mapping[str, Any]) -> str:
    """Raises InputError if `unpack` would refuse the result."""
    content = json.dumps(settings, ensure_ascii=False, separators=(",", ":")).encode()
    token = f"{LINK_VERSION}.{base64.urlsafe_b64encode(zlib.compress(content, 9)).decode().rstrip('=')}"
    if len(token) > MAX_TOKEN_LENGTH or len(content) > MAX_FILE_BYTES:
        raise InputError(say("share.too_much_for_a_link"))
    return token


def unpack(token: str) -> dict[str, Any]:
    if len(token) > MAX_TOKEN_LENGTH:
        raise InputError(say("share.link_too_long"))
    version, dot, payload = token.strip().partition(".")
    if dot and version.isdecimal() and version != LINK_VERSION:
        raise InputError(say("share.link_too_new"))
    inflater = zlib.decompressobj()
    try:
        # Bounded, because a short token can inflate a thousandfold.
        settings = json.loads(inflater.decompress(base64.urlsafe_b64decode(payload + "=="), MAX_FILE_BYTES + 1))
    except (ValueError, zlib.error, RecursionError):
        settings = None
    if version != LINK_VERSION or not inflater.eof or not isinstance(settings, dict):
        raise InputError(say("share.link_damaged"))
    return settings
