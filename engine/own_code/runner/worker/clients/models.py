"""Reports a model's turn in the frameworks, for a model that runs in the process and so sends no request."""

from collections.abc import Callable
from typing import Any

from ..messages import ModelTurn
from ..parent import parent
from ..patching import Function, Installers, patch


def _turn(original: Function, *args: Any, **kwargs: Any) -> Any:
    if parent.is_listening:
        parent.tell(ModelTurn())
    return original(*args, **kwargs)


def _reporting(class_name: str, *methods: str) -> Callable[[Any], None]:
    def install(module: Any) -> None:
        for method in methods:
            patch(getattr(module, class_name), method)(_turn)

    return install


# Each is an ordinary method that is called once or more in every turn.
INSTALLERS: Installers = {
    "langchain_core.language_models.chat_models": _reporting("BaseChatModel", "_convert_input"),
    "pydantic_ai.usage": _reporting("UsageLimits", "check_before_request"),
    "agents.usage": _reporting("Usage", "add"),
}
