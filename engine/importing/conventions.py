"""Where each producer of traces writes what. To read one more, add an entry here.

An entry maps the keys of a span, of its attributes and of its events to what they mean. A dot also steps into a
nested object. The meanings that need a word:

- `mark` says what sort of span it is. The entry's `tool` and `agent` are the values to look for.
- `tool` names a tool, and implies a tool call where no mark says otherwise. `subject` names a tool or an agent.
- `status` and `verdict` each say whether it worked, and `failure` is set only if it did not.
- `provider` names the library that wrote the span.
- `error` is an error's name, and so is `exception`, which may have been caught. `message` and `detail` describe it.

`facts_of` gives what a span says by meaning, in whichever way its file writes the keys.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .outcomes import parsed


@dataclass(frozen=True)
class Convention:
    fields: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    events: dict[str, dict[str, str]] = field(default_factory=dict)
    tool: str = "tool"
    agent: str = "agent"


def _all(meaning: str, keys: str) -> dict[str, str]:
    return dict.fromkeys(keys.split(), meaning)


_OWN_FACTS = ("source", "step", "attempt", "outcome", "wait", "gave_up", "injected")

CONVENTIONS = {
    # OTLP, Jaeger, Zipkin and the SDKs' console exporters.
    "OpenTelemetry": Convention(
        fields={
            **_all("name", "name operationName span_name"),
            **_all("trace", "traceId traceID trace_id context.trace_id context.traceId"),
            **_all("span", "spanId spanID span_id context.span_id context.spanId"),
            **_all("parent", "parentSpanId parentSpanID parentId parent_id parent_span_id parentSpanContext.spanId"),
            **_all("status", "status status.code status.status_code status.statusCode status_code statusCode"),
            **_all("message", "status.message status.description status_message statusMessage"),
            **_all("attributes", "attributes tags span_attributes"),
            **_all("events", "events logs"),
            **_all("verdict", "success ok outcome"),
            "id": "id",
            "references": "references",
        },
        attributes={
            **_all("exception", "exception.type error.kind"),
            **_all("message", "error.message otel.status_description"),
            **_all("http_status", "http.response.status_code http.status_code"),
            "exception.message": "detail",
            "error": "failure",
            "error.type": "error",
            "otel.status_code": "verdict",
        },
    ),
    "GenAI": Convention(
        attributes={
            **_all("args", "gen_ai.tool.call.arguments gcp.vertex.agent.tool_call_args tool_arguments"),
            **_all("output", "gen_ai.tool.call.result gen_ai.tool.output gcp.vertex.agent.tool_response tool_response"),
            "gen_ai.operation.name": "mark",
            "gen_ai.tool.name": "tool",
            "gen_ai.tool.call.id": "call_id",
            "gen_ai.agent.name": "agent",
        },
        tool="executetool",
        agent="invokeagent",
    ),
    "Strands": Convention(
        attributes={
            **_all("verdict", "gen_ai.tool.status tool.status"),
            **_all("provider", "gen_ai.system gen_ai.provider.name"),
        },
        events={"gen_ai.tool.message": {"content": "args"}, "gen_ai.choice": {"message": "output"}},
    ),
    "OpenInference": Convention(
        attributes={
            **_all("output", "output.value tool.output"),
            "openinference.span.kind": "mark",
            "tool.name": "subject",
            "agent.name": "agent",
            "input.value": "args",
        }
    ),
    "Phoenix": Convention(fields=_all("mark", "span_kind spanKind span_type")),
    "OpenLLMetry": Convention(
        attributes={
            "traceloop.span.kind": "mark",
            "traceloop.entity.name": "subject",
            "traceloop.entity.input": "args",
            "traceloop.entity.output": "output",
        }
    ),
    "MLflow": Convention(
        attributes={"mlflow.spanType": "mark", "mlflow.spanInputs": "args", "mlflow.spanOutputs": "output"}
    ),
    "Langfuse": Convention(
        fields={
            **_all("parent", "parentObservationId parent_observation_id"),
            "type": "mark",
            "level": "verdict",
            "input": "args",
            "output": "output",
            "metadata.attributes": "attributes",
        },
        attributes={
            "langfuse.observation.type": "mark",
            "langfuse.observation.level": "verdict",
            "langfuse.observation.status_message": "message",
            "langfuse.observation.input": "args",
            "langfuse.observation.output": "output",
        },
    ),
    "LangSmith": Convention(
        fields={
            "run_type": "mark",
            "parent_run_id": "parent",
            "error": "failure",
            "inputs": "args",
            "outputs": "output",
        }
    ),
    "OpenAI Agents": Convention(
        fields={
            "span_data.type": "mark",
            "span_data.name": "subject",
            "span_data.input": "args",
            "span_data.output": "output",
            "error.message": "failure",
            "error.data.error": "detail",
        },
        tool="function",
    ),
    "Resilience Playground": Convention(attributes={f"resilience.{key}": key for key in _OWN_FACTS}),
}

# An object with one of these keys is a span.
SPAN_KEYS = frozenset(
    {"spanId", "spanID", "span_id", "context", "context.span_id", "attributes", "operationName", "traceId"}
    | {"startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "span_kind", "run_type", "span_data"}
)
# Under these a span keeps the spans below it.
CHILDREN = frozenset({"child_spans", "children", "child_runs", "observations"})
# Under these a file or a web API keeps spans, or more such keys.
CONTAINERS = CHILDREN.union(
    ("resourceSpans", "scopeSpans", "instrumentationLibrarySpans", "batches"),
    ("resource_spans", "scope_spans", "instrumentation_library_spans"),
    ("data", "spans", "trace", "traces", "result", "runs"),
)
# Marks of spans that are surely no tool calls. Others, such as INTERNAL or UNKNOWN, leave that open.
OTHER_SORTS = frozenset(
    {"agent", "chain", "workflow", "task", "llm", "chatmodel", "generation", "response", "prompt", "parser"}
    | {"embedding", "retriever", "reranker", "guardrail", "evaluator"}
)


Span = dict[str, Any]
# A mark stands under the name of its convention, and every other value under its meaning.
Facts = dict[str, Any]
# For each key, its own meaning and the keys of an object under it.
_Keys = dict[str, tuple[str | None, "_Keys"]]


def _merged(part: Callable[[Convention], dict[str, str]]) -> dict[str, str]:
    return {
        key: name if meaning == "mark" else meaning
        for name, convention in CONVENTIONS.items()
        for key, meaning in part(convention).items()
    }


def _nested(meanings: dict[str, str]) -> _Keys:
    """Files split a dotted key anywhere: "tool.name", or "name" inside "tool"."""
    below: dict[str, dict[str, str]] = {}
    for key, meaning in meanings.items():
        for end in (place for place, letter in enumerate(key) if letter == "."):
            below.setdefault(key[:end], {})[key[end + 1 :]] = meaning
    return {key: (meanings.get(key), _nested(below.get(key, {}))) for key in meanings | below}


_ATTRIBUTES = _merged(lambda convention: convention.attributes)
_FIELDS = _merged(lambda convention: convention.fields)
# A data frame of spans has a column for each attribute.
_COLUMNS = {f"attributes.{key}": meaning for key, meaning in _ATTRIBUTES.items()}
FIELDS = _COLUMNS | {key: meaning for key, meaning in _ATTRIBUTES.items() if "." in key} | _FIELDS
_FIELD_KEYS = {key: (meaning, _nested({})) for key, meaning in FIELDS.items()} | _nested(_FIELDS)
_ATTRIBUTE_KEYS = _nested(_ATTRIBUTES)
_EVENT_KEYS = {name: _nested(keys) for convention in CONVENTIONS.values() for name, keys in convention.events.items()}


def facts_of(span: Span) -> Facts:
    facts: Facts = {}
    _collect(span, _FIELD_KEYS, facts)
    if "attributes" in facts:
        _collect_attributes(facts["attributes"], _ATTRIBUTE_KEYS, facts)
    return facts


def add_events(facts: Facts) -> None:
    """Sets `raised` if the span recorded an exception. The last one counts."""
    events = parsed(facts["events"])
    for event in events if type(events) is list else ():
        name, found = event.get("name"), Facts()
        keys = _EVENT_KEYS.get(name, _ATTRIBUTE_KEYS)
        _collect_attributes(event.get("attributes") or event.get("fields"), keys, found)
        if name == "exception" or "exception" in found:
            facts.update(raised=True, exception=found.get("exception"), detail=found.get("detail"))
        elif name in _EVENT_KEYS:
            facts.update(found | facts)


def _collect(table: dict[str, Any], keys: _Keys, facts: Facts) -> None:
    for key, value in table.items():
        # A data frame writes a missing value as NaN, which differs from itself.
        if key in keys and (value or value == 0) and value == value:
            meaning, below = keys[key]
            if meaning:
                facts[meaning] = value
            if below and type(value) is dict:
                _collect(value, below, facts)


def _collect_attributes(written: Any, keys: _Keys, facts: Facts) -> None:
    """From an object, or from OTLP's or Jaeger's list of keys and values. A list of plain tags has none."""
    if type(written) is str:
        written = parsed(written)
    if type(written) is list:
        pairs = (pair for pair in written if type(pair) is not str and pair["key"] in keys)
        written = {pair["key"]: _plain(pair.get("value")) for pair in pairs}
    if type(written) is dict:
        _collect(written, keys, facts)


def _plain(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if type(value) is not dict:
        return value
    if "stringValue" in value:
        return value["stringValue"]
    for wrapper, inner in value.items():
        if wrapper in ("kvlistValue", "kvlist_value"):
            return {pair["key"]: _plain(pair.get("value")) for pair in inner.get("values", ())}
        if wrapper in ("arrayValue", "array_value"):
            return [_plain(entry) for entry in inner.get("values", ())]
        return int(inner) if wrapper in ("intValue", "int_value") else inner
    return None
