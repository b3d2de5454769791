"""Finding the function and the tools in code as people lay it out, and saying why an agent cannot be checked."""

import sys
import venv
from pathlib import Path

import pytest

from engine.inputs import InputError
from engine.own_code import OwnAgent, agent_spec
from tests.support.own_agents import play

GET = "import urllib.request\ndef get(path): return urllib.request.urlopen(URL + path, timeout=5).read().decode()\n"
STOCK = GET + 'def stock(): return get("/stock")\n'
UNITS = '{"units": 37}'


# Each with its function and its tools.
LAYOUTS = {
    "a method": (
        'class Shop:\n def get(self): return get("/stock")\n def ask(self): return self.get()',
        "Shop.ask Shop.get",
    ),
    "an object": ("class Desk:\n async def __call__(self, *, question): return stock()\ndesk = Desk()", "desk stock"),
    "a closure": ('def answer(q):\n def inner(): return get("/stock")\n return inner()', "answer inner"),
    "a generator": ('def pages():\n yield get("/stock")\ndef answer():\n yield from pages()', "answer pages"),
    "an async generator": ('async def pages():\n yield get("/stock")\nanswer = pages', "answer pages"),
    "a coroutine returned": ('async def _get(): return get("/stock")\ndef later(): return _get()', "later later"),
    "a tool in a tool": ("def outer(): return stock()\ndef answer(): return outer()", "answer outer,stock"),
    "printing": ('def answer():\n print(1, flush=True), os.write(1, b"{")\n return stock()', "answer stock"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_tool_is_reached(agents, layout):
    source, names = LAYOUTS[layout]
    function, tools = names.split()
    with agents.open(STOCK + source, function, tools=tools) as agent:
        assert agent.first_run().answer == UNITS
        assert [play(agent, tool, "down").error for tool in agent.tools] == ["URLError"] * len(agent.tools)


@pytest.mark.parametrize("fork", [True, False])
def test_a_module_of_a_package_that_imports_its_tools_late(agents, fork):
    agents.write("", "desk/__init__.py")
    agents.write(STOCK, "desk/tools.py")
    main = agents.write("def answer():\n    from .tools import stock\n    return stock()", "desk/main.py")
    with OwnAgent(agent_spec(f"{main}:answer", tools="stock", fork=fork)) as agent:
        assert (agent.first_run().answer, play(agent, "stock", "refusal").error) == (UNITS, "HTTPError")


def test_a_module_that_cannot_be_imported_twice_gets_a_new_worker(agents):
    once = "import sys\nassert not hasattr(sys, 'seen')\nsys.seen = True\n"
    with agents.open(once + STOCK, "stock", tools="stock", fork=False) as agent:
        assert [agent.play().answer for _ in range(2)] == [UNITS] * 2


def test_an_environment_with_nothing_of_ours(agents, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(agents.folder / "env", symlinks=sys.platform != "win32")
    source = "import importlib.util\ndef answer(): return stock() + str(importlib.util.find_spec('typer'))"
    with agents.open(STOCK + source, tools="stock", python=str(agents.folder / "env")) as agent:
        assert (agent.first_run().answer, play(agent, "stock", "down").error) == (UNITS + "None", "URLError")


def test_a_library_installed_in_a_folder_of_any_name_is_not_the_users_code(agents, monkeypatch):
    agents.write("from urllib.request import urlopen\ndef get(url): return urlopen(url).read()", "vendor/kit.py")
    (agents.folder / "vendor" / "kit-1.0.dist-info").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(agents.folder / "vendor"))
    source = "import kit\ndef parcel(): return kit.get(URL + '/stock')\ndef answer(): return parcel()"
    with agents.open(STOCK + source) as agent:
        assert {Path(place.file).name for place in play(agent, "parcel", "down").stack} == {"agent.py"}


def test_declared_tools_are_found(agents):
    source = """
def tool(function): return function
class BaseTool: ...
class Lookup(BaseTool):
    name: str = "look_up"
    def _run(self): ...
@tool
def decorated(): ...
def listed(): ...
def helper(): ...
settings = dict(tools=[listed])
answer = helper
"""
    with agents.open(source) as agent:
        assert agent.tools == ["look_up", "decorated", "listed"]


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        ("def answr(): ...", {}, "no function “answer”. Did you mean “answr”"),
        ("def answer(): ...", {"tools": "stok"}, "no function “stok”. Did you mean “stock”"),
        ("def answer(): ...", {}, "never reaches stock"),
        ("def answer(question): ...", {"question": ""}, "--question"),
        ("def answer(:", {}, r"SyntaxError.*agent\.py:6"),
        ("import not_installed", {}, "ModuleNotFoundError.*--python"),
        ("raise SystemExit(3)", {}, "could not be imported. It raised SystemExit: 3"),
        ("def answer(): raise ValueError('password=hunter2hunter2')", {}, r"no fault injected.*password=\[masked\]"),
        ("URL = 'http://127.0.0.1:1'\ndef answer():\n try: stock()\n except OSError: pass", {}, "stock fails with"),
        ("def answer(): return rows()\ndef rows(): return open(__file__)", {"tools": "rows"}, "cannot be copied"),
        ("def answer(question, history): ...", {}, "answer also needs “history”"),
        ("answer = 3", {}, "neither a function nor an agent"),
        ("def answer(messages): messages.append(1)", {}, r"It was called as answer\(question\)"),
        ("import getpass\ndef answer(): getpass.getpass()", {}, "asks for a key"),
        ("def answer(): return 1", {"tools": ""}, "reaches no tool and no model"),
        ("answer = stock", {"writes": "stock", "reads": "stock"}, "both"),
        ("answer = stock", {"python": "no-such-python"}, "could not be started"),
    ],
)  # fmt: skip
def test_an_agent_that_cannot_be_checked(agents, source, flags, message):
    with pytest.raises(InputError, match=message):
        agents.check(STOCK + source, **{"tools": "stock"} | flags)
