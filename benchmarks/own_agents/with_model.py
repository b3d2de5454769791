"""The three tools behind a model. Each hands its error's own text to the model, so that every fault reads anew."""

import os
from typing import Any

import requests
from openai import APIError, OpenAI

client = OpenAI(base_url=os.environ["SHOP_URL"] + "/v1", api_key="none", timeout=10)


def fetch(question: str, path: str) -> str:
    try:
        response = requests.get(f"{os.environ['SHOP_URL']}/{question}/{path}", timeout=10)
        response.raise_for_status()
        return str(response.json())
    except requests.RequestException as error:
        return f"The lookup failed: {error}"


def stock(question: str) -> str:
    return fetch(question, "stock")


def price(question: str) -> str:
    return fetch(question, "price")


def parcel(question: str) -> str:
    return fetch(question, "parcel")


def answer(question: str) -> str:
    tools = {tool.__name__: tool for tool in (stock, price, parcel)}
    asked: dict[str, Any] = {"model": "m", "parallel_tool_calls": not os.environ.get("ONE_AT_A_TIME")}
    asked["tools"] = [{"type": "function", "function": {"name": name}} for name in tools]
    asked["messages"] = [{"role": "user", "content": question}]
    for _ in range(8):
        try:
            message = client.chat.completions.create(**asked).choices[0].message
        except APIError:
            break
        if not message.tool_calls:
            return str(message.content)
        asked["messages"].append(message)
        for call in message.tool_calls:
            result = tools[call.function.name](question)
            asked["messages"].append({"role": "tool", "tool_call_id": call.id, "content": result})
    return "I could not finish."
