"""Database drivers that open their sockets in C. Each asks the gate as it connects, and again before each statement,
since a connection may be made by one function and used by another. Drivers in Python ask through their sockets.
"""

import functools
import importlib
import os
import re
from typing import Any

from ..guard import require, traffic_to
from ..messages import Request
from ..patching import Function, Installers, patch

_PSYCOPG2_STATEMENTS = ("execute", "executemany", "callproc", "copy_from", "copy_to", "copy_expert")
_POSTGRES_PORT, _MYSQL_PORT = 5432, 3306


def _server(text: str, settings: dict[str, Any], host: str = "", port: object = None) -> Request:
    """Its address is in a URL, in a string of settings or in keywords. Failing those, it is at `host` and `port`."""
    text = " ".join([*(f"{name}={settings[name]}" for name in ("host", "port") if settings.get(name)), text])
    found = re.search(r"\b(?:host|server)='?([^\s;,'&]+)|://(?:[^/\s]*@)?([^/:?\s]+)", text, re.IGNORECASE)
    given_port = re.search(r"\bport='?(\d+)|://(?:[^/\s]*@)?[^/:?\s@]*:(\d+)(?![^/\s]*@)", text, re.IGNORECASE)
    host = (found[1] or found[2]) if found else host
    is_local = not host or host.startswith("/")
    return traffic_to("localhost" if is_local else host, (given_port[1] or given_port[2]) if given_port else port)


def _postgres(text: str, settings: dict[str, Any]) -> Request:
    return _server(text, settings, os.environ.get("PGHOST", ""), os.environ.get("PGPORT", _POSTGRES_PORT))


def _guard_psycopg(psycopg: Any) -> None:
    """Its pools come through here too. Whatever a connection sends, it sends in `wait`."""

    def wait(original: Function, connection: Any, *args: Any, **kwargs: Any) -> Any:
        require(_postgres("", {"host": connection.info.host, "port": connection.info.port}), continues=True)
        return original(connection, *args, **kwargs)

    def guard(owner: Any) -> None:
        original = owner.connect.__func__

        def connect(kind: type, /, conninfo: str = "", **settings: Any) -> Any:
            require(_postgres(conninfo, settings))
            return original(kind, conninfo, **settings)

        owner.connect = classmethod(connect)
        patch(owner, "wait")(wait)

    guard(psycopg.Connection)
    guard(psycopg.AsyncConnection)
    psycopg.connect = psycopg.Connection.connect


def _guard_psycopg2(psycopg2: Any) -> None:
    """Its classes are written in C and cannot be changed, so it is given subclasses."""

    def statement(original: Function, cursor: Any, *args: Any, **kwargs: Any) -> Any:
        require(_postgres(cursor.connection.dsn, {}), continues=True)
        return original(cursor, *args, **kwargs)

    def new_cursor(original: Function, connection: Any, name: Any = None, *args: Any, **options: Any) -> Any:
        options |= zip(("cursor_factory", "withhold", "scrollable"), args, strict=False)
        # The connection's own class may choose the cursor's.
        usual: Any = options.get("cursor_factory") or type(original(connection))
        return original(
            connection, name, **options | {"cursor_factory": guarded(usual, statement, *_PSYCOPG2_STATEMENTS)}
        )

    @functools.cache
    def guarded(kind: type, guard: Function, *methods: str) -> type:
        subclass = type(kind.__name__, (kind,), {"__module__": kind.__module__})
        for method in methods:
            patch(subclass, method)(guard)
        return subclass

    @patch(psycopg2, "_connect")
    def connect(original: Function, dsn: str, connection_factory: Any = None, **options: Any) -> Any:
        require(_postgres(dsn, {}))
        kind = guarded(connection_factory or psycopg2.extensions.connection, new_cursor, "cursor")
        return original(dsn, connection_factory=kind, **options)


def _guard_mysqlclient(connections: Any) -> None:
    @patch(connections.Connection, "__init__")
    def connect(original: Function, connection: Any, *args: Any, **settings: Any) -> None:
        connection._checked_server = _server("", settings, args[0] if args else "", _MYSQL_PORT)
        require(connection._checked_server)
        original(connection, *args, **settings)

    @patch(connections.Connection, "query")
    def query(original: Function, connection: Any, statement: Any) -> Any:
        require(connection._checked_server, continues=True)
        return original(connection, statement)


def _use_pure_connector(in_c: Any) -> None:
    """MySQL's own driver has a twin in Python."""
    in_c.CMySQLConnection = importlib.import_module("mysql.connector.connection").MySQLConnection


def _guard_pyodbc(pyodbc: Any) -> None:
    """Its classes can be neither changed nor replaced, so only `tools` sees its statements."""

    @patch(pyodbc, "connect")
    def connect(original: Function, *args: Any, **settings: Any) -> Any:
        require(_server(" ".join([*map(str, args), *(f"{name}={value}" for name, value in settings.items())]), {}))
        return original(*args, **settings)


INSTALLERS: Installers = {
    "psycopg": _guard_psycopg,
    "psycopg2": _guard_psycopg2,
    "MySQLdb.connections": _guard_mysqlclient,
    "mysql.connector.connection_cext": _use_pure_connector,
    "pyodbc": _guard_pyodbc,
}
