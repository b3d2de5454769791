"""Scenarios as TOML files and as tokens for links."""

from pathlib import Path

import tomli_w

from ..inputs import pack, parse_toml, read_file, unpack
from .masking import masked
from .model import Scenario, make_scenario


def load_scenario(path: Path) -> Scenario:
    return parse_scenario(read_file(path))


def parse_scenario(content: bytes | str) -> Scenario:
    return make_scenario(parse_toml(content))


def dump_scenario(scenario: Scenario) -> str:
    return tomli_w.dumps(masked(scenario).to_dict())


def scenario_token(scenario: Scenario) -> str:
    return pack(masked(scenario).to_dict())


def scenario_from_token(token: str) -> Scenario:
    return make_scenario(unpack(token))
