"""Three tools over requests, with the Playground's default retries."""

import os
import time

import requests
from urllib3 import Retry


def fetch(question: str, path: str) -> str:
    for wait in (0.5, 1.0, 0.0):
        try:
            response = requests.get(f"{os.environ['SHOP_URL']}/{question}/{path}", timeout=10)
            if response.ok:
                return str(response.json())
            if response.status_code not in (429, 502):
                break
            time.sleep(Retry().parse_retry_after(response.headers.get("Retry-After", "0")) or wait)
        except requests.RequestException:
            time.sleep(wait)
    return f"The {path} lookup failed."


def stock(question: str) -> str:
    return " ".join(fetch(question, "stock") for _ in range(int(os.environ.get("CALLS", 1))))


def price(question: str) -> str:
    return " ".join(fetch(question, "price") for _ in range(int(os.environ.get("CALLS", 1))))


def parcel(question: str) -> str:
    return " ".join(fetch(question, "parcel") for _ in range(int(os.environ.get("CALLS", 1))))


def answer(question: str) -> str:
    return " ".join([stock(question), price(question), parcel(question)])
