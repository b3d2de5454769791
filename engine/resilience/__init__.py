"""Retrying, and making things fail on purpose. From the outside in: retry, timeout, injected fault, work."""
