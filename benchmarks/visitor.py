"""A visitor without a browser: it speaks Streamlit's protocol over the websocket."""

import time
from dataclasses import dataclass, field

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

FINISHED = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)


@dataclass
class Visitor:
    socket: ClientConnection
    query: str
    errors: list[str] = field(default_factory=list)
    last_screen: bytes = b""
    _page: str = ""
    _run_button: str = ""
    _fragment: str = ""

    @classmethod
    async def arrive(cls, address: str, query: str = "") -> "Visitor":
        url = address.replace("http://", "ws://") + "/_stcore/stream"
        visitor = cls(await connect(url, proxy=None, max_size=None, compression=None, ping_interval=None), query)
        await visitor._exchange(visitor._request())
        return visitor

    async def press_run(self) -> float:
        """Seconds from the click until the server has sent the whole result."""
        request = self._request()
        request.rerun_script.fragment_id = self._fragment
        request.rerun_script.widget_states.widgets.add(id=self._run_button, trigger_value=True)
        started = time.perf_counter()
        await self._exchange(request)
        return time.perf_counter() - started

    def _request(self) -> BackMsg:
        request = BackMsg()
        request.rerun_script.query_string = self.query
        request.rerun_script.page_script_hash = self._page
        return request

    async def _exchange(self, request: BackMsg) -> None:
        await self.socket.send(request.SerializeToString())
        received = []
        while True:
            raw = await self.socket.recv(decode=False)
            received.append(raw)
            message = ForwardMsg.FromString(raw)
            self._take_note(message)
            if message.WhichOneof("type") == "script_finished" and message.script_finished in FINISHED:
                break
        self.last_screen = b"".join(received)

    def _take_note(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        if message.HasField("new_session"):
            self._page = message.new_session.page_script_hash
        if element.HasField("exception"):
            self.errors.append(element.exception.message)
        if element.button.id.endswith("-run"):
            self._run_button, self._fragment = element.button.id, message.delta.fragment_id
