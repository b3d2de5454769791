"""A value that fits a JSON Schema, for the scripted model's calls and structured answers."""

import math
import re
from dataclasses import dataclass
from datetime import date
from typing import Any

Schema = dict[str, Any]

# No such host exists. Under `--offline`, a request to it gets a made-up page.
MADE_UP_HOST = "made-up.example"
DEEPEST = 6

_EXAMPLE = re.compile(
    r"""(?:e\.g\.|for example|such as|\b예)[,:)]? *['"`]?([^,'"`()\n]+?)(?:[,'"`()\n]|\.? *$|\. | or )"""
)
_ENDS_THE_WORK = re.compile(r"_*(?:finish|end|done|stop)_*", re.IGNORECASE)
_TAKES_ANY_TEXT = re.compile(r"quer|question|^q$|search|keyword|topic|text|input|prompt|message|task|request")


def from_schema(schema: Schema, text: str, *, turn: int = 1, are_arguments: bool = False) -> Any:
    """Strings hold `text`. A tool's arguments are only those that it requires, and fit their names where they can.

    An answer picks a later choice of an `enum` with each `turn`, so that a supervisor gets to its FINISH.
    """
    return _Maker(schema, text, 0 if are_arguments else max(0, turn - 1), are_arguments).value(schema, "", 0)


@dataclass
class _Maker:
    root: Schema
    text: str
    choice: int
    are_arguments: bool

    def value(self, given: Schema | bool, name: str, depth: int) -> Any:
        schema = self._resolved(given)
        if depth > DEEPEST:
            return [] if _type(schema) == "array" else None
        if "const" in schema:
            return schema["const"]
        if schema.get("enum"):
            choices = sorted(schema["enum"], key=lambda each: bool(_ENDS_THE_WORK.fullmatch(str(each))))
            return choices[min(self.choice, len(choices) - 1)]
        if self.are_arguments and (known := [*schema.get("examples", ()), schema.get("default")])[0] is not None:
            return known[0]
        match _type(schema):
            case "object":
                return self._object(schema, depth)
            case "array":
                usual = [schema.get("items", {})] * int(schema.get("minItems") or depth < DEEPEST - 2)
                return [self.value(each, name, depth + 1) for each in schema.get("prefixItems", usual)]
            case "integer" | "number":
                return _number(schema)
            case "boolean":
                return True
            case "null":
                return None
            case _:
                text = self._string(schema, name.lower())
                text = text.ljust(int(schema.get("minLength", 0)), "x")
                return text[: int(schema.get("maxLength", len(text)))]

    def _resolved(self, given: Schema | bool) -> Schema:
        """With its reference followed, and the first of its alternatives that is not null."""
        schema = dict(given) if isinstance(given, dict) else {}
        if "$ref" in schema:
            found = self.root
            for step in schema.pop("$ref").split("/")[1:]:
                found = found.get(step, {})
            return self._resolved(found | schema)
        for key in ("anyOf", "any_of", "oneOf", "allOf"):
            if options := schema.pop(key, None):
                first = next((each for each in options if _type(each) != "null"), options[0])
                return self._resolved(first | schema)
        return schema

    def _object(self, schema: Schema, depth: int) -> dict[str, Any]:
        fields, required = schema.get("properties", {}), schema.get("required")
        # A tool that requires nothing by name may still need what has no default.
        needed = required or [name for name, each in fields.items() if "default" not in each]
        names = [name for name in fields if name in needed or not self.are_arguments]
        return {name: self.value(fields[name], name, depth + 1) for name in names}

    def _string(self, schema: Schema, name: str) -> str:
        today = date.today().isoformat()
        formats = {"date": today, "date-time": f"{today}T12:00:00Z", "time": "12:00:00", "duration": "PT1H"}
        formats |= {"email": f"someone@{MADE_UP_HOST}", "uri": f"https://{MADE_UP_HOST}/"}
        formats["uuid"] = "00000000-0000-4000-8000-000000000000"
        if schema.get("format") in formats:
            return formats[schema["format"]]
        if not self.are_arguments or _TAKES_ANY_TEXT.search(name):
            return self.text
        if example := _EXAMPLE.search(schema.get("description", "")):
            return example[1]
        by_name = {"url|link": formats["uri"], "mail|^to$": formats["email"], r"(?<![a-z])date": today}
        by_name |= {"city|location|place": "Seoul", "zone": "Asia/Seoul", r"(?:^|_)id$|number|expr": "1"}
        return next((value for pattern, value in by_name.items() if re.search(pattern, name)), "example")


def _type(schema: Schema) -> str:
    """Google writes it in capitals, and it may be a list."""
    given = schema.get("type") or ("object" if "properties" in schema else "string")
    names = [name.lower() for name in ([given] if isinstance(given, str) else given)]
    return next((name for name in names if name != "null"), "null")


def _number(schema: Schema) -> float:
    """1, or the nearest to it that the limits allow."""
    step = 1 if _type(schema) == "integer" else 0.01
    low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf) + step)
    high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - step)
    value: float = min(max(1, low), high)
    return int(value) if step == 1 else value
