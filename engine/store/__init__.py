"""Stored runs, in one SQLite file that any number of processes share."""

from .database import DatabaseFile, FileFormat, GroupCommit, StoreError
from .runs import Entry, StoredRun, data_folder, new_visit, shared_store, trace_id_in

__all__ = [
    "DatabaseFile",
    "Entry",
    "FileFormat",
    "GroupCommit",
    "StoreError",
    "StoredRun",
    "data_folder",
    "new_visit",
    "shared_store",
    "trace_id_in",
]
