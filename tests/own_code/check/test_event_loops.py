"""The gate and the clock beneath asyncio and the file system, where Windows takes other ways than Linux and macOS."""

import socket
import sys
import uuid

import pytest

from engine.inputs import InputError
from tests.support.own_agents import HELPERS, play

STOCK = f"""{HELPERS}
import shutil, socket, sys
ADDRESS = "127.0.0.1", int(URL.rpartition(":")[2])
PAY = b"POST /pay HTTP/1.0\\r\\n\\r\\n"
def stock(): return send("/stock")["units"]
"""
SENDS = {
    "a stream": "reader, writer = await asyncio.open_connection(*ADDRESS); writer.write(PAY); await reader.read()",
    "a socket": "await loop.sock_connect(sock, ADDRESS); await loop.sock_sendall(sock, PAY)\n"
    "    await loop.sock_recv(sock, 1)",
}
only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has it.")


def paying(how):
    return f"""{STOCK}
async def pay():
    loop, sock = asyncio.get_running_loop(), socket.socket()
    sock.setblocking(False)
    {how}
async def answer():
    await asyncio.wait_for(pay(), 30)
    return safely(stock)
"""


@pytest.mark.parametrize("way", SENDS)
def test_the_loops_own_sockets_send_only_in_a_declared_write_and_only_once(agents, way):
    with pytest.raises(InputError, match="--writes pay"):
        agents.check(paying(SENDS[way]), tools="stock")
    assert agents.reached("/pay") == 0
    with agents.open(paying(SENDS[way]), tools="stock,pay", writes="pay") as agent:
        assert [agent.first_run().answer, play(agent, "stock", "down").answer] == ["37", "That failed."]
    assert agents.reached("/pay") == 1


@pytest.mark.parametrize(
    "how",
    [
        "await loop.sock_sendto(sock, b'x', TO)",
        "(await loop.create_datagram_endpoint(asyncio.DatagramProtocol, remote_addr=TO))[0].sendto(b'x')",
    ],
)
def test_the_loops_datagrams_are_held_back(agents, how):
    with socket.socket(type=socket.SOCK_DGRAM) as sink:
        sink.bind(("127.0.0.1", 0))
        sink.setblocking(False)
        opening = f"TO, sock = {sink.getsockname()}, socket.socket(type=socket.SOCK_DGRAM); "
        with pytest.raises(InputError, match=f"--allow 127.0.0.1:{sink.getsockname()[1]}"):
            agents.check(paying(f"{opening}{how}; await asyncio.sleep(1)"), tools="stock")
        with pytest.raises(BlockingIOError):
            sink.recv(1)


def test_a_pair_of_sockets_and_a_programs_pipes_are_the_agents_own_even_in_debug_mode(agents):
    source = """
async def talk():
    near, far = socket.socketpair()
    near.sendall(b"3")
    pipes = dict(stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE)
    child = await asyncio.create_subprocess_exec(sys.executable, "-S", "-c", "print(input())", **pipes)
    heard, _ = await asyncio.wait_for(child.communicate(far.recv(1) + b"\\n"), 300)
    await asyncio.gather(asyncio.to_thread(time.sleep, 600), asyncio.sleep(900))
    return heard.decode().strip() + safely(stock)
def answer(): return asyncio.run(talk(), debug=True)
"""
    with agents.open(STOCK + source, tools="stock", fork=False) as agent:
        run = agent.play()
    assert (run.answer, 900 <= run.duration < 1200) == ("337", True), run


def test_a_later_run_copies_and_finds_files_only_in_its_scratch_copy(agents):
    source = """
def answer():
    said, copy = safely(stock), __file__ + ".copy"
    if "failed" in said:
        shutil.copy2(__file__, copy)
        os.remove(__file__)
    return [os.path.isfile(copy), os.path.exists(path=__file__)]
"""
    with agents.open(STOCK + source, tools="stock") as agent:
        assert play(agent, "stock", "down").answer == "[true, false]"
    assert [path.name for path in agents.folder.glob("agent.*")] == ["agent.py"]


@only_on_windows
def test_a_named_pipe_is_held_back(agents):
    name = rf"\\.\pipe\{uuid.uuid4()}"
    with pytest.raises(InputError, match="--writes pay"):
        agents.check(paying(f"await loop.create_pipe_connection(asyncio.Protocol, {name!r})"), tools="stock")


@only_on_windows
def test_a_change_to_the_registry_is_held_back(agents):
    key = rf"Software\{uuid.uuid4()}"
    source = (
        f"import winreg\ndef save(): winreg.DeleteKey(winreg.HKEY_CURRENT_USER, {key!r})\ntools = [save]\nanswer = save"
    )
    with pytest.raises(InputError, match="the registry"):
        agents.check(source)


def test_a_request_in_a_task_points_to_the_line_that_started_it(agents):
    source = """
import asyncio, httpx
async def stock():
    return await asyncio.gather(httpx.AsyncClient(verify=False).get(URL + "/stock"))
def answer():
    return asyncio.run(stock())
"""
    with agents.open(source) as agent:
        assert [place.function for place in agent.first_run().attempts[0].stack] == ["answer", "stock"]
