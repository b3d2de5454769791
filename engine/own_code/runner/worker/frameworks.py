"""What we know of the agent frameworks: where each makes a tool, and how its agent is usually asked."""

import contextlib
import functools
import inspect
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .instrument import instrumenter
from .patching import Function, Installers, patch

# Tools. A ready-made one has no `def` in the user's files, so it is marked as the framework makes it.


def _langchain_tools(module: Any) -> None:
    marked_classes: set[type] = set()

    def run(original: Function, tool: Any, *args: Any, **kwargs: Any) -> Any:
        return instrumenter.marked(original, tool.name)(tool, *args, **kwargs)

    @patch(module.BaseTool, "__init__")
    def init(original: Function, tool: Any, /, *args: Any, **kwargs: Any) -> None:
        original(tool, *args, **kwargs)
        kind, fields = type(tool), vars(tool)
        instrumenter.offer(tool.name)
        if functions := [field for field in ("func", "coroutine") if fields.get(field)]:
            fields.update({field: instrumenter.marked(fields[field], tool.name) for field in functions})
        elif kind not in marked_classes:
            marked_classes.add(kind)
            for method in ("_run", "_arun"):
                if getattr(kind, method) is not getattr(module.BaseTool, method):
                    patch(kind, method)(run)


def _pydantic_ai_tools(module: Any) -> None:
    @patch(module.Tool, "__init__")
    def init(original: Function, tool: object, /, function: Function, *args: Any, **kwargs: Any) -> None:
        original(tool, _offered(function, kwargs.get("name")), *args, **kwargs)


def _openai_agents_tools(module: Any) -> None:
    @patch(module, "function_tool")
    def function_tool(original: Function, func: Function | None = None, **options: Any) -> Any:
        if func is None:
            return functools.partial(module.function_tool, **options)
        return original(_offered(func, options.get("name_override")), **options)


def _smolagents_tools(module: Any) -> None:
    @patch(module.Tool, "__call__")
    def call(original: Function, tool: Any, /, *args: Any, **kwargs: Any) -> Any:
        instrumenter.offer(tool.name)
        run = original if instrumenter.is_marked(tool.forward) else instrumenter.marked(original, tool.name)
        return run(tool, *args, **kwargs)


def _offered(function: Function, name: str | None) -> Function:
    name = name or getattr(function, "__name__", type(function).__name__)
    instrumenter.offer(str(name))
    return instrumenter.marked(function, str(name))


INSTALLERS: Installers = {
    "langchain_core.tools.base": _langchain_tools,
    "pydantic_ai.tools": _pydantic_ai_tools,
    "agents.tool": _openai_agents_tools,
    "smolagents.tools": _smolagents_tools,
}


# Agents.

_QUESTION_FIELDS = ("messages", "question", "query", "input", "user_input", "topic", "task")
_ANSWER_FIELDS = ("final_answer", "answer", "output", "response", "generation", "result", "final_report", "report")


@dataclass(frozen=True)
class UsualWay:
    """`ask` gives the result, or something to await. `shown` is the call as a user would write it."""

    ask: Callable[[str], Any]
    shown: str


def usual_way(agent: Any, name: str) -> UsualWay | None:
    """None for what is no framework's agent."""
    classes = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(agent).__mro__}
    if ("langgraph", "StateGraph") in classes:
        return _runnable(agent.compile(), f"{name}.compile()")
    if ("langchain_core", "Runnable") in classes:
        return _runnable(agent, name)
    if ("pydantic_ai", "AbstractAgent") in classes or ("pydantic_ai", "Agent") in classes:
        deps = _made_with_defaults(getattr(agent, "deps_type", None))
        return UsualWay(functools.partial(agent.run, deps=deps), f"await {name}.run(question)")
    if ("agents", "Agent") in classes:
        run = sys.modules["agents"].Runner.run
        return UsualWay(functools.partial(run, agent), f"await Runner.run({name}, question)")
    if ("smolagents", "MultiStepAgent") in classes:
        return UsualWay(agent.run, f"{name}.run(question)")
    return None


def answer_in(state: Any) -> Any:
    """A graph with no messages gives its whole state, of which the asker sees only the answer."""
    if isinstance(state, dict) and not state.get("messages"):
        return next((state[name] for name in _ANSWER_FIELDS if state.get(name)), state)
    return state


def _runnable(agent: Any, name: str) -> UsualWay:
    field, method = _question_field(agent), "ainvoke" if _is_async_only(agent) else "invoke"
    context = _made_with_defaults(getattr(agent, "context_schema", None))

    def ask(question: str) -> Any:
        # A new conversation each time, or a checkpointer would remember the run before.
        conversation = str(uuid.uuid4())
        config = {"configurable": {"thread_id": conversation, "session_id": conversation}}
        value = [sys.modules["langchain_core.messages"].HumanMessage(question)] if field == "messages" else question
        return getattr(agent, method)(
            {field: value} if field else value, config, **{"context": context} if context else {}
        )

    shown = f'{{"{field}": {"[question]" if field == "messages" else "question"}}}' if field else "question"
    return UsualWay(ask, f"{name}.{method}({shown})")


def _question_field(agent: Any) -> str | None:
    """Where in the input the question goes. None if it is the input."""
    schema = getattr(getattr(agent, "builder", None), "input_schema", None)
    fields = [name for kind in reversed(getattr(schema, "__mro__", ())) for name in inspect.get_annotations(kind)]
    if not fields:
        with contextlib.suppress(Exception):
            fields = list(agent.get_input_jsonschema().get("properties", ()))
    if not fields and hasattr(agent, "input_keys"):
        fields = list(agent.input_keys) or ["input"]
    return next((name for name in (*_QUESTION_FIELDS, *fields) if name in fields), None)


def _is_async_only(graph: Any) -> bool:
    """Some parts work only under `invoke` and others only under `ainvoke`, and a wrong try could not be taken back."""
    parts = [getattr(node, "bound", None) for node in getattr(graph, "nodes", {}).values()]
    tools = [tool for part in parts for tool in getattr(part, "tools_by_name", {}).values()]
    for part in (*parts, *tools, *getattr(graph, "tools", ())):
        is_async = getattr(part, "afunc", None) or getattr(part, "coroutine", None)
        if (is_async and not getattr(part, "func", None)) or (hasattr(part, "nodes") and _is_async_only(part)):
            return True
    return type(getattr(graph, "checkpointer", None)).__name__.startswith("Async") or _has_async_middleware()


def _has_async_middleware() -> bool:
    base = getattr(sys.modules.get("langchain.agents.middleware.types"), "AgentMiddleware", None)
    kinds = base.__subclasses__() if base else []
    hooks = ("wrap_model_call", "wrap_tool_call")
    return any(f"a{hook}" in vars(kind) and hook not in vars(kind) for kind in kinds for hook in hooks)


def _made_with_defaults(kind: Any) -> Any:
    """An agent's context or dependencies, if they can be made without arguments."""
    try:
        return kind() if inspect.isclass(kind) and kind is not object else None
    except Exception:
        return None
