"""Traces of people's own functions."""

from .recording import Recording

__all__ = ["Recording"]
