"""A visitor without a browser: it speaks Streamlit's protocol over the websocket."""

import asyncio
import json
import time
from dataclasses import dataclass, field

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

FINISHED = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)
# As in the page's odds.js.
PAUSE_BEFORE_ASKING, PAUSE_IN_A_RUSH = 0.2, 0.6


@dataclass
class Visitor:
    socket: ClientConnection
    query: str
    errors: list[str] = field(default_factory=list)
    last_screen: bytes = b""
    _page: str = ""
    # By key: each control's id, and the fragment that it is in.
    _controls: dict[str, tuple[str, str]] = field(default_factory=dict)
    _opened: list[str] = field(default_factory=list)
    # By id. A browser reports every slider with every click.
    _sliders: dict[str, float] = field(default_factory=dict)
    _awaits_marks: bool = False

    @classmethod
    async def arrive(cls, address: str, query: str = "", page: str = "") -> "Visitor":
        url = address.replace("http://", "ws://") + "/_stcore/stream"
        socket = await connect(url, proxy=None, max_size=None, max_queue=None, compression=None, ping_interval=None)
        visitor = cls(socket, query)
        request = visitor._request()
        request.rerun_script.page_name = page
        await visitor._exchange(request)
        return visitor

    async def press_run(self) -> float:
        return await self.press("run")

    async def press(self, key: str) -> float:
        """Seconds from the click until the server has sent the whole result."""
        request = self._request()
        button, request.rerun_script.fragment_id = self._controls[key]
        request.rerun_script.widget_states.widgets.add(id=button, trigger_value=True)
        return await self._exchange(request)

    async def move(self, key: str, value: float) -> float:
        """Seconds from letting go of a slider until the server has sent all that it sends unasked."""
        slider, fragment = self._controls[key]
        self._sliders[slider], self._awaits_marks = value, "marks" in self._controls
        request = self._request()
        request.rerun_script.fragment_id = fragment
        return await self._exchange(request)

    async def fetch_marks(self) -> None:
        """Asks for the 100 marks as the page's script does, until they have come."""
        pause = PAUSE_IN_A_RUSH if b" data-rush" in self.last_screen else PAUSE_BEFORE_ASKING
        while self._awaits_marks:
            await asyncio.sleep(pause)
            request = self._request()
            marks, request.rerun_script.fragment_id = self._controls["marks"]
            request.rerun_script.widget_states.widgets.add(
                id=f"$$STREAMLIT_INTERNAL_KEY_{marks}__events",
                json_trigger_value=json.dumps([{"event": "asked", "value": True}]),
            )
            await self._exchange(request)

    async def open_popover(self, key: str) -> None:
        self._opened.append(self._controls[key][0])
        await self._exchange(self._request())

    async def redrawn(self) -> None:
        """Waits until the server has finished the next drawing, which it may start by itself."""
        received = []
        while True:
            raw = await self.socket.recv(decode=False)
            received.append(raw)
            message = ForwardMsg.FromString(raw)
            self._take_note(message)
            if message.WhichOneof("type") == "script_finished" and message.script_finished in FINISHED:
                break
        self.last_screen = b"".join(received)

    def _request(self) -> BackMsg:
        request = BackMsg()
        request.rerun_script.query_string = self.query
        request.rerun_script.page_script_hash = self._page
        for popover in self._opened:
            request.rerun_script.widget_states.widgets.add(id=popover, bool_value=True)
        for slider, value in self._sliders.items():
            request.rerun_script.widget_states.widgets.add(id=slider).double_array_value.data.append(value)
        return request

    async def _exchange(self, request: BackMsg) -> float:
        started = time.perf_counter()
        await self.socket.send(request.SerializeToString())
        await self.redrawn()
        return time.perf_counter() - started

    def _take_note(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        if message.HasField("new_session"):
            self._page = message.new_session.page_script_hash
        if message.HasField("navigation"):
            self._page = message.navigation.page_script_hash
        # Our pages turn an error into a sentence.
        if element.HasField("exception") or 'class="notice error unexpected"' in element.html.body:
            self.errors.append(element.exception.message or element.html.body)
        slider, component = element.slider, element.bidi_component
        if slider.id and (slider.set_value or slider.id not in self._sliders):
            self._sliders[slider.id] = (slider.value or slider.default)[0]
        if component.id.endswith("-marks"):
            self._awaits_marks = json.loads(component.bytes)["html"] is None
        if control := element.button.id or slider.id or component.id or message.delta.add_block.popover.id:
            self._controls[control.split("-", 2)[2].strip()] = control, message.delta.fragment_id
