"""Stored runs, in one SQLite file that any number of processes share. docs/traces.md is the manual."""

from .database import DatabaseFile, FileFormat, StoreError, bytes_in_use, check_sound
from .file_format import RUNS_FORMAT
from .group_commit import GroupCommit
from .ids import new_visit, trace_id_in
from .packing import pack
from .settings import StoreSettings, data_folder
from .store import Entry, Source, Store, StoredRun, shared_store

__all__ = [
    "RUNS_FORMAT",
    "DatabaseFile",
    "Entry",
    "FileFormat",
    "GroupCommit",
    "Source",
    "Store",
    "StoreError",
    "StoreSettings",
    "StoredRun",
    "bytes_in_use",
    "check_sound",
    "data_folder",
    "new_visit",
    "pack",
    "shared_store",
    "trace_id_in",
]
