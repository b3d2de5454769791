"""Stored runs, in one SQLite file that any number of processes share."""

from .database import DatabaseFile, FileFormat, GroupCommit, StoreError, bytes_in_use, check_sound
from .runs import (
    RUNS_FORMAT,
    Entry,
    Source,
    Store,
    StoredRun,
    data_folder,
    new_visit,
    pack,
    shared_store,
    trace_id_in,
)

__all__ = [
    "RUNS_FORMAT",
    "DatabaseFile",
    "Entry",
    "FileFormat",
    "GroupCommit",
    "Source",
    "Store",
    "StoreError",
    "StoredRun",
    "bytes_in_use",
    "check_sound",
    "data_folder",
    "new_visit",
    "pack",
    "shared_store",
    "trace_id_in",
]
