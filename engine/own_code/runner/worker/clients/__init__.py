"""An adapter for each client. It fails the I/O beneath the tool with that client's own errors and responses, so that
the tool's own `try` and the client's own retries are what is tested.

Every patch that waits for an import is listed here. One that does not fit its library ends the check.
"""

from .. import console, files, frameworks, guard, programs, scope, windows
from ..messages import NoAdapter
from ..parent import parent
from ..patching import Installers, after_import
from ..watchdog import watchdog
from . import databases, http, mcp, models, search, unreplayed

_INSTALLERS: Installers = {
    "http.client": http.adapt_http_client,
    "urllib3": http.adapt_urllib3,
    "httpx": http.adapt_httpx,
    "httpx2": http.adapt_httpx,
    "aiohttp": http.adapt_aiohttp,
    "ddgs.ddgs": search.adapt_ddgs,
    "duckduckgo_search.duckduckgo_search": search.adapt_duckduckgo_search,
    "mcp.client.session": mcp.install,
    "asyncio.base_events": scope.follow_tasks,
    "asyncio.windows_events": windows.adapt_proactor,
    "multiprocessing.connection": windows.adapt_pipes,
    "multiprocessing.process": guard.guard_multiprocessing,
    "ssl": guard.guard_tls,
    "dbm": files.guard_dbm,
    "sqlite3.dbapi2": files.guard_sqlite,
    "getpass": console.refuse_passwords,
    "IPython.core.display_functions": programs.print_displays,
    **databases.INSTALLERS,
    **frameworks.INSTALLERS,
    **models.INSTALLERS,
    **unreplayed.INSTALLERS,
}


def install() -> None:
    after_import(_INSTALLERS, _give_up)


def _give_up(module: str, error: Exception) -> None:
    """Not by an exception, which the `try` around an optional import would swallow."""
    if parent.is_listening:
        parent.tell(NoAdapter(module, f"{type(error).__name__}: {error}"))
        watchdog.leave()
