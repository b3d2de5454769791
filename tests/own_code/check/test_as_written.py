"""Scripts, notebooks and frameworks' agents with no wrapper, and tools that nobody named."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap

import pytest

from engine.inputs import InputError
from engine.own_code import OwnAgent, agent_spec
from engine.text import render
from tests.support.own_agents import HELPERS, PRELUDE, play

STOCK = HELPERS + 'def stock(): return send("/stock")["units"]\n'


def opened(target, asker=None, **flags):
    return OwnAgent(agent_spec(str(target), question="Well?", **flags), asker)


def notes(agent):
    return " ".join(render(note, "en") for note in agent.notes())


SCRIPTS = {
    "a loop": 'while (asked := input("> ")) != "quit": print(asked, stock())\nprint("Bye")',
    "standard input": "import sys\nfor line in sys.stdin: print(line.strip(), stock())",
    "all of its input": "import io, sys\nprint(io.TextIOWrapper(sys.stdin.buffer).read().strip(), stock())",
    "argv": "import sys\nif __name__ == '__main__': sys.exit(print(sys.argv[1], stock()))",
    "argparse": "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('-q', '--query')\n"
    "print(parser.parse_args().query, stock())",
    "asyncio": "async def main():\n while True: print(await asyncio.to_thread(input), stock())\nasyncio.run(main())",
    "its own stream": "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach(), 'utf-8')\n"
    "print('\\x1b[1m' + input(), stock())",
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script(agents, script):
    with opened(agents.write(STOCK + SCRIPTS[script], "3-재고 봇.py"), fork=script != "its own stream") as agent:
        assert (agent.first_run().answer, agent.tools, notes(agent)) == ("Well? 37", ["stock"], "")
        assert (play(agent, "stock", "down").error, agent.play().answer) == ("URLError", "Well? 37")
    assert agents.reached("/stock") == 1


def test_a_printed_answer_has_the_same_line_ends_everywhere(agents):
    as_on_windows = "import sys\nsys.stdout.reconfigure(newline='\\r\\n')\nprint(input())\nprint(stock())"
    with opened(agents.write(STOCK + as_on_windows)) as agent:
        assert agent.first_run().answer == "Well?\n37"


def test_a_loop_that_catches_everything_still_ends(agents):
    source = "while True:\n try: print(input(), stock())\n except: print('That failed.')"
    with opened(agents.write(STOCK + source)) as agent:
        assert (agent.first_run().answer, play(agent, "stock", "down").answer) == ("Well? 37", "That failed.")


def test_an_exit_with_a_message_is_an_answer_only_after_a_fault(agents):
    source = "import sys\ntry: print(stock())\nexcept OSError: sys.exit('The shop is down.')"
    with opened(agents.write(STOCK + source)) as agent:
        assert play(agent, "stock", "down").answer == "The shop is down."
        assert "its own question" in notes(agent)
    keyless = agents.write("print('Set SHOP_KEY.')\nraise SystemExit(1)")
    with opened(keyless) as agent, pytest.raises(InputError, match=r"no fault injected.*Set SHOP_KEY"):
        agent.first_run()


def test_an_objects_address_is_no_part_of_an_answer(agents):
    with opened(agents.write(STOCK + "print(stock, stock())")) as agent:
        assert agent.first_run().answer == "<function stock> 37"


def test_a_misspelt_write_in_a_script_is_named(agents):
    script = agents.write(STOCK + "print(input(), stock())")
    agents.write("def refund(): ...", "shop.py")
    for slip, meant in (("stok", "stock"), ("refnud", "refund")):
        with pytest.raises(InputError, match=f"Did you mean “{meant}”"):
            opened(agents.write(STOCK + "import shop\nprint(stock())", "slipped.py"), writes=slip)
    assert not agents.server.requests
    with opened(script, writes="stockss") as agent, pytest.raises(InputError, match="Did you mean “stock”"):
        agent.play()
    with opened(script, writes="alert") as agent:
        assert notes(agent) == "No row for alert, which this question never calls."


def test_a_script_under_a_scenario(agents, command):
    scenario = agents.folder / "down.toml"
    scenario.write_text("[tools.stock]\nfailure_probability = 1\n")
    own = "--agent", agents.write(STOCK + "print(input(), safely(stock))"), "--question", "Well?"
    assert "Well? That failed." in command("run", scenario, *own).stdout
    assert "one --question" in command("run", scenario, *own, "--question", "And?").stderr


def test_a_library_is_imported_with_the_variables_that_the_script_set(agents, monkeypatch):
    agents.write("KEY = os.environ.get('SHOP_KEY')", "site-packages/kit.py")
    monkeypatch.setenv("PYTHONPATH", str(agents.folder / "site-packages"))
    with opened(agents.write(STOCK + "os.environ['SHOP_KEY'] = 'k'\nimport kit\nprint(kit.KEY, stock())")) as agent:
        assert agent.play().answer == "k 37"


def test_a_notebook(agents):
    sources = [
        "%pip install -q \\\n  requests\n!echo it's\nfiles = !ls",
        "%%bash\nexit 1",
        "app = IPython.Application.instance()\napp.kernel.do_shutdown(True)",
        PRELUDE + STOCK + "from google.colab import userdata\nURL = userdata.get('SHOP_URL')",
        '%%time\nif True:\n    !ls\ndisplay("""\n!kept""")',
        "await asyncio.sleep(1)\nunits = stock()",
        "f'{units} units'",
        "",
    ]
    cells = [{"cell_type": "code", "source": source.splitlines(keepends=True)} for source in sources]
    notebook = agents.folder / "desk.ipynb"
    notebook.write_text(json.dumps({"cells": [{"cell_type": "markdown", "source": "# Hi"}, *cells]}))
    with opened(notebook) as agent:
        assert agent.first_run().answer == "!kept\n37 units"
        place = play(agent, "stock", "down").stack[0]
    assert (place.file, place.cell, place.line) == (str(notebook), 6, 2)
    notebook.write_text("[]")
    with pytest.raises(InputError, match="cannot be read as a Jupyter notebook"):
        opened(notebook)


ROWS = {
    "a shared helper": (
        'def load(path): return send(path)\ndef units(): return load("/stock")\ndef won(): return load("/price")\n'
        "def answer(): return units(), won()",
        ["units", "won"],
    ),
    "in the order of calling": (
        'def won(): return send("/price")\ntools = [won]\ndef answer(): return stock(), won()',
        ["stock", "won"],
    ),
    "two callers": ("def plan(): stock()\ndef review(): stock()\ndef answer(): plan(), review()", ["stock"]),
    "the agent itself": ('def answer(): urllib.request.urlopen(URL + "/stock")', ["answer"]),
    "a schema": (
        'def desk(): return stock()\nSCHEMA = {"name": "desk", "parameters": {}}\ndef answer(): return desk()',
        ["desk"],
    ),
}


@pytest.mark.parametrize("layout", ROWS)
def test_the_row_of_a_request(agents, layout):
    source, rows = ROWS[layout]
    with agents.open(STOCK + source) as agent:
        agent.first_run()
        assert agent.tools == rows
        assert play(agent, rows[-1], "down").error == "URLError"


def test_what_has_no_row_has_a_note(agents):
    source = """
def add(a, b): return a + b
def refund(): ...
tools = [add, refund]
def price(): return send("/price")
def answer(): return add(stock(), 1), price()
"""
    with agents.open(STOCK + source) as agent:
        assert "No row for add: no request" in notes(agent) and "refund, which this question never" in notes(agent)
        assert (agent.tools, agent.replayed_tools) == (["stock", "price"], ())
    with agents.open(STOCK + source, tools="stock") as agent:
        assert notes(agent).startswith("Also made requests, and has no row: price (GET 127.0.0.1")


POSTS = """
def web_search(): return send("/search", {"q": 1})
def refund(): return send("/list"), send("/refund", {"order": 1})
def answer(): return stock(), refund(), web_search()
"""


def test_the_user_is_asked_before_a_post_is_sent(agents):
    asked = []

    def asker(name, request, is_search):
        asked.append((name, is_search, agents.reached("/" + request.rpartition("/")[2])))
        return "reads" if is_search else "writes"

    with opened(f"{agents.write(STOCK + POSTS)}:answer", asker) as agent:
        assert [play(agent, tool, "down").error for tool in ("refund", "web_search")] == ["URLError"] * 2
        assert agent.play().answer == agent.first_run().answer
        assert (agent.spec.writes, agent.spec.reads) == (("refund",), ("web_search",))
    assert asked == [("refund", False, 0), ("web_search", True, 0)]
    assert [agents.reached(path) for path in ("/stock", "/list", "/refund", "/search")] == [1] * 4


def test_a_search_is_never_taken_for_a_write(agents):
    with pytest.raises(InputError, match="--reads web_search") as refused:
        agents.check(STOCK + POSTS, writes="refund")
    assert "--writes" not in str(refused.value) and not agents.reached("/search")


def test_a_conda_folder_as_on_windows(tmp_path):
    (tmp_path / "python.exe").touch(0o755)
    assert agent_spec(__file__, python=str(tmp_path)).python == str(tmp_path / "python.exe")


KIT = '''
import urllib.request
def look_up(item: str) -> str:
    """How many are in stock."""
    return urllib.request.urlopen(URL + "/stock", timeout=5).read().decode()
'''
# Each has a tool that is made in a library, or by a call, and is named `shelf`.
AGENTS = {
    "a graph with a checkpointer": """
        from langchain.agents import create_agent
        from langchain_core.tools import BaseTool
        from langgraph.checkpoint.memory import InMemorySaver
        import kit
        def _run(self, item: str): return kit.look_up(item)
        Shelf = type("Shelf", (BaseTool,), {"_run": _run, "__module__": "kit"})
        agent = create_agent("openai:m", [Shelf(name="shelf", description="?")], checkpointer=InMemorySaver())
    """,
    "a graph with an async tool": """
        from langchain.agents import create_agent
        from langchain_core.tools import tool
        import kit
        async def stock(item: str): return kit.look_up(item)
        agent = create_agent("openai:m", [tool("shelf", description="?")(stock)])
    """,
    "pydantic-ai": """
        from pydantic_ai import Agent, Tool
        import kit
        agent = Agent("openai-chat:m", tools=[Tool(kit.look_up, name="shelf")])
    """,
    "the OpenAI Agents SDK": """
        from agents import Agent, function_tool, set_default_openai_api, set_tracing_disabled
        import kit
        set_default_openai_api("chat_completions"), set_tracing_disabled(True)
        agent = Agent("desk", model="m", tools=[function_tool(name_override="shelf")(kit.look_up)])
    """,
}


@pytest.mark.parametrize("framework", AGENTS)
def test_a_frameworks_agent(agents, monkeypatch, framework):
    agents.write(KIT, "site-packages/kit.py")
    monkeypatch.setenv("PYTHONPATH", str(agents.folder / "site-packages"))
    monkeypatch.setenv("OPENAI_BASE_URL", f"{agents.server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with agents.open(textwrap.dedent(AGENTS[framework]), "agent") as agent:
        assert (agent.first_run().answer, agent.tools) == ("We have 37.", ["shelf"])
        run = play(agent, "shelf", "down")
        assert run.attempts[0].error == "ConnectionRefusedError" and run.attempts[0].stack


@pytest.mark.skipif(sys.platform == "win32", reason="It has no pseudo-terminal.")
def test_at_a_terminal_the_answers_are_printed_as_flags(agents):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"what?\ny\nn\n")
    target = f"{agents.write(STOCK + POSTS)}:answer"
    command = [sys.executable, "-m", "engine", "check", target, "--faults", "down", "--json"]
    done = subprocess.run(command, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE, timeout=120)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError), os.fdopen(keyboard, "rb", buffering=0) as screen:
        while more := screen.read(4096):
            shown += more
    assert shown.count(b"Does it change anything?") == 3 and b"--writes refund --reads web_search" in shown
    assert set(json.loads(done.stdout)["tools"]) == {"stock", "refund", "web_search"}
    assert agents.reached("/refund") == 1


def test_two_questions_are_both_checked_and_write_once(agents, command):
    source = """
def price(): return send("/price")
def note(): send("/note", {"seen": 1})
def answer(question): return safely(note), safely(stock) if question == "Stock?" else price()
"""
    flags = "--tools", "stock,price", "--writes", "note", "--faults", "down", "--json"
    done = command("check", f"{agents.write(STOCK + source)}:answer", "--question=Stock?", "--question=Price?", *flags)
    report = json.loads(done.stdout)
    assert (done.returncode, report["question"], report["questions"]) == (1, "Stock?", ["Stock?", "Price?"])
    assert [(each["tool"], each["question"], each["rule"]) for each in report["findings"]] == [
        ("price", "Price?", "crash")
    ]
    assert (report["tools"], agents.reached("/note")) == (["stock", "price", "note"], 1)


def test_a_program_that_the_script_starts_gets_the_time_that_it_sleeps(agents):
    source = """
import subprocess, sys
server = subprocess.Popen([sys.executable, "-S", "-c", "pass"])
for _ in range(500):
    time.sleep(0.02 * (server.poll() is None))
print(server.poll(), stock())
"""
    with opened(agents.write(STOCK + source)) as agent:
        assert agent.first_run().answer == "0 37"
