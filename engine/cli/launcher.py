"""Starts the app from the command line."""

import runpy
import sys
from pathlib import Path

APP = Path(__file__).parents[2] / "app.py"


def open_app(port: int | None, address: str | None) -> None:
    """Hands this process to Streamlit, which finds the theme and the other settings beside `app.py`."""
    options = {"--server.port": port, "--server.address": address}
    sys.argv = ["streamlit", "run", str(APP), *(f"{name}={value}" for name, value in options.items() if value)]
    runpy.run_module("streamlit", run_name="__main__")
