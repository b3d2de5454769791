"""Stored runs, in one SQLite file that any number of processes share. docs/traces.md is the manual."""

from .database import StoreError
from .ids import new_visit, trace_id_in
from .settings import StoreSettings, data_folder
from .store import Entry, Source, Store, StoredRun, shared_store

__all__ = [
    "Entry",
    "Source",
    "Store",
    "StoreError",
    "StoreSettings",
    "StoredRun",
    "data_folder",
    "new_visit",
    "shared_store",
    "trace_id_in",
]
