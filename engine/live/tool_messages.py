"""Tools, calls and results in the shape that chat completions give them."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..agent import EXCERPTS, Observation
from ..stories import Tool
from ..text import Language, render
from .replies import LiveCall

_ALLOWED_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


class Toolbox:
    """A worker's tools. Servers take only short ASCII names, so any other tool goes by a number."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        own_names = {tool.name for tool in tools}
        spare = (alias for number in range(1, 2 * len(tools) + 1) if (alias := f"tool_{number}") not in own_names)
        self._aliases = {tool.name: tool.name if _ALLOWED_NAME.fullmatch(tool.name) else next(spare) for tool in tools}

    def own_name(self, alias: str) -> str:
        return next((name for name, known in self._aliases.items() if known == alias), alias)

    def offer(self) -> list[dict[str, Any]]:
        return [
            {
                "type": "function",
                "function": {
                    "name": self._aliases[tool.name],
                    "description": tool.description,
                    "parameters": _parameters(tool),
                },
            }
            for tool in self._tools
        ]

    def history(self, turns: Sequence[Sequence[Observation]], language: Language) -> Iterator[dict[str, Any]]:
        """The calls are rebuilt, since strict servers refuse their model's own junk. The rest goes back as it came."""
        used: set[str] = set()
        for turn in turns:
            calls = []
            for observation in turn:
                call = observation.call
                call_id = call.id if call.id and call.id not in used else f"call{observation.step:05}"
                used.add(call_id)
                name = self._aliases.get(call.tool, call.tool if _ALLOWED_NAME.fullmatch(call.tool) else "unknown")
                arguments = json.dumps(call.arguments if isinstance(call.arguments, dict) else {}, ensure_ascii=False)
                echo = call.echo if isinstance(call, LiveCall) else {}
                calls.append(
                    {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}, **echo}
                )
            first = turn[0].call
            message_echo = first.message_echo if isinstance(first, LiveCall) else {}
            yield {"role": "assistant", "content": "", "tool_calls": calls, **message_echo}
            for made, observation in zip(calls, turn, strict=True):
                yield {"role": "tool", "tool_call_id": made["id"], "content": _handed(observation, language)}


def _handed(observation: Observation, language: Language) -> str:
    excerpts = observation.finding.facts.get(EXCERPTS, ()) if observation.finding else ()
    return "\n- ".join(render(message, language) for message in (observation.sentence, *excerpts))


def _parameters(tool: Tool) -> Any:
    """The arguments' JSON schema with its references written out, since not every server follows them."""
    schema = tool.arguments.model_json_schema()
    definitions = schema.pop("$defs", {})
    # The class's docstring is written for programmers.
    schema.pop("description", None)

    def written_out(part: Any) -> Any:
        if isinstance(part, dict) and "$ref" in part:
            return written_out(definitions[part["$ref"].rpartition("/")[2]])
        if isinstance(part, dict):
            return {name: written_out(entry) for name, entry in part.items()}
        return [written_out(entry) for entry in part] if isinstance(part, list) else part

    return written_out(schema)
