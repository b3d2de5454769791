"""`streamlit`, with ddgs speaking plain HTTP, so that a loopback server can answer its searches."""

import runpy

from ddgs.http_client import HttpClient

from tests.support.live_services import request_without_tls

if __name__ == "__main__":
    HttpClient.request = request_without_tls
    runpy.run_module("streamlit", run_name="__main__")
