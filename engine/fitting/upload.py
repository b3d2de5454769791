"""What a page keeps of an uploaded file: as many tools and calls as a person would page through, and every figure."""

import secrets
import zlib
from dataclasses import dataclass, field

import numpy as np

from ..importing import (
    LONGEST_NAME,
    Calls,
    ImportedCall,
    Layout,
    ReadOptions,
    ToolSummary,
    UnreadTableError,
    digest,
    import_bytes,
    in_order,
    shown,
    summarise,
    summary_as_json,
)
from ..inputs import InputError
from ..text import Message, printable_json, say
from .scenario import Fit, fit_scenario

MOST_TOOLS, MOST_CALLS, MOST_RUNS, MOST_CALLS_OF_A_RUN = 200, 5_000, 100, 200
# A longer text is cut down, and so masked, at once. Masking the others waits until they are shown.
LONGEST_KEPT = 1_000


@dataclass(slots=True)
class Excerpt:
    """The first calls, and the first failed ones, of the whole file or of the trace `id`."""

    id: str
    count: int
    failures: int
    calls: list[ImportedCall]
    failed: list[ImportedCall]


@dataclass(slots=True)
class Upload:
    """`runs` and `tools` are those with the most failures. The summary has all `tool_count` tools."""

    name: str
    notes: list[Message]
    whole: Excerpt
    runs: list[Excerpt]
    tools: list[ToolSummary]
    tool_count: int
    packed_summary: bytes
    fit: Fit
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    def summary_json(self) -> str:
        return zlib.decompress(self.packed_summary).decode()


@dataclass(slots=True)
class Reading:
    """An upload or a refusal. If the file is a table, `layout` says how its columns were understood."""

    upload: Upload | None = None
    refusal: Message | None = None
    layout: Layout | None = None


def read_upload(name: str, content: bytes, options: ReadOptions) -> Reading:
    try:
        imported = import_bytes(content, options)
    except InputError as error:
        return refused(name, error.message, error.layout if isinstance(error, UnreadTableError) else None)
    calls, tools = imported.calls, summarise(imported.calls)
    upload = Upload(
        name,
        imported.notes,
        whole=_excerpt("", calls, MOST_CALLS),
        runs=worst_runs(calls),
        tools=[tool.without_calls() for tool in tools[:MOST_TOOLS]],
        tool_count=len(tools),
        packed_summary=zlib.compress(printable_json(summary_as_json(tools, imported.notes)).encode()),
        fit=fit_scenario(tools),
    )
    return Reading(upload, layout=imported.layout)


def refused(name: str, problem: Message, layout: Layout | None = None) -> Reading:
    return Reading(refusal=say("input.at", key=name, problem=problem), layout=layout)


def worst_runs(calls: Calls) -> list[Excerpt]:
    """Nothing if the file is one trace, or names none."""
    if calls.run.min() == calls.run.max():
        return []
    ids, first = np.unique(calls.run, return_index=True)
    failures = np.bincount(np.searchsorted(ids, calls.run[calls.failed]), minlength=len(ids))
    runs = (calls.take(calls.run == ids[place]) for place in np.lexsort((first, -failures))[:MOST_RUNS])
    return [_excerpt(shown(run[0].run, LONGEST_NAME), run, MOST_CALLS_OF_A_RUN) for run in runs]


def _excerpt(run: str, calls: Calls, most: int) -> Excerpt:
    order = in_order(calls)
    failed = order[calls.failed[order]]
    first, first_failed = ([_small(call) for call in calls.take(places[:most])] for places in (order, failed))
    return Excerpt(run, len(calls), len(failed), first, first_failed)


def _small(call: ImportedCall) -> ImportedCall:
    call.args, call.result = (
        value if len(str(value)) <= LONGEST_KEPT else digest(value) for value in (call.args, call.result)
    )
    return call
