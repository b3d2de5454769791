"""PostgreSQL's drivers, whose sockets are in C, against a loopback server that speaks just enough of its protocol."""

import contextlib
import socketserver
import threading

import pytest

from engine.inputs import InputError
from tests.support.own_agents import HELPERS, play


class Postgres(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError):
            self.receive()
            self.send(R=bytes(4), S=b"client_encoding\0UTF8\0")
            self.send(S=b"DateStyle\0ISO\0", Z=b"I")
            while self.rfile.read(1) == b"Q":
                self.server.statements.append(self.receive())
                self.send(C=b"INSERT 0 1\0", Z=b"I")

    def receive(self):
        return self.rfile.read(int.from_bytes(self.rfile.read(4)) - 4)

    def send(self, **messages):
        self.wfile.write(
            b"".join(kind.encode() + (len(body) + 4).to_bytes(4) + body for kind, body in messages.items())
        )


DRIVER = """
import functools, {driver}
@functools.cache
def cursor():
    connection = {driver}.connect("postgresql://me:1234@{address}/shop?sslmode=disable&gssencmode=disable")
    connection.autocommit = True
    return connection.cursor()
def save(): cursor().execute("INSERT")
def stock(): return send("/stock")
"""


@pytest.fixture(params=["psycopg", "psycopg2"])
def database(request):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Postgres) as server:
        server.statements, server.address = [], "{}:{}".format(*server.server_address)
        server.source = HELPERS + DRIVER.format(driver=request.param, address=server.address)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("connected", ["", "look(), "], ids=["by itself", "by a tool"])
def test_an_undeclared_statement_is_never_sent(agents, database, connected):
    source = f"def look(): cursor()\ndef answer(): return stock(), {connected}save()"
    with pytest.raises(InputError, match=f"--allow {database.address}"):
        agents.check(database.source + source, tools="stock,look")
    assert not database.statements


@pytest.mark.parametrize("offline", [False, True])
def test_a_write_on_an_allowed_connection_acts_once(agents, database, offline):
    source = database.source + "cursor()\ndef answer(): return safely(stock), safely(save)"
    with agents.open(source, tools="stock", writes="save", allow=database.address, offline=offline) as agent:
        assert "failed" in play(agent, "stock", "down").answer
    assert len(database.statements) == (0 if offline else 1)


def test_each_run_has_a_connection_of_its_own(agents, database):
    source = database.source + "cursor()\ndef answer(): return save(), cursor().connection.close(), stock()"
    with agents.open(source, tools="stock", allow=database.address) as agent:
        assert agent.play().answer == agent.first_run().answer
