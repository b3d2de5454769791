"""Reports a model's turn in the frameworks, for a model that runs in the process and so sends no request.

Under `--offline`, it also gives the models' clients what they want before they send anything: a key and a tokenizer.
"""

import os
from collections.abc import Callable
from typing import Any

from ..messages import ModelTurn
from ..parent import parent
from ..patching import Function, Installers, after_import, patch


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


_PROVIDERS = "OPENAI AZURE_OPENAI ANTHROPIC GEMINI GOOGLE GROQ OPENROUTER DEEPSEEK MISTRAL TOGETHER UPSTAGE XAI"
_KEYS = [f"{provider}_API_KEY" for provider in _PROVIDERS.split()]
_NO_KEY = "sk-offline-no-key"


def go_offline() -> None:
    _fill_in_keys()
    after_import({"dotenv.main": _adapt_dotenv, "tiktoken.load": _adapt_tiktoken}, lambda *_: None)


def _fill_in_keys() -> None:
    os.environ.update({name: _NO_KEY for name in _KEYS if not os.environ.get(name)})


def _adapt_dotenv(dotenv: Any) -> None:
    @patch(dotenv.DotEnv, "set_as_environment_variables")
    def load(original: Function, file: Any) -> Any:
        """A real key from `.env` wins, since a tool may need it too."""
        for name in _KEYS:
            if os.environ.get(name) == _NO_KEY:
                del os.environ[name]
        try:
            return original(file)
        finally:
            _fill_in_keys()


def _adapt_tiktoken(load: Any) -> None:
    """It would download its vocabulary. With this one, each byte is a token."""
    load.load_tiktoken_bpe = lambda *_, **__: {bytes([byte]): byte for byte in range(256)}
