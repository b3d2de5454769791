"""What importing 100,000 spans costs beside `json.load`, how that grows, and how soon an absurd file is refused."""

import contextlib
import gc
import json
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

from engine.fitting import fit_scenario
from engine.importing import import_bytes, import_file, summarise
from engine.importing.calls import MAX_BYTES
from engine.inputs import InputError

from . import import_samples
from .measure import least_cpu, verdict

SPANS = 100_000
FEWER = SPANS // 4
ROUNDS = 3


def load(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        json.load(file)


def load_undisturbed(path: Path) -> None:
    """The importer pauses the garbage collector, so this is the like-for-like figure."""
    gc.disable()
    load(path)
    gc.enable()


def import_and_fit(path: Path, times: int = 1) -> None:
    for _ in range(times):
        fit_scenario(summarise(import_file(path).calls))


def refuse(path: Path) -> None:
    with contextlib.suppress(InputError):
        import_file(path)
        sys.exit(f"{path.name} was not refused")


def peak_bytes(path: Path) -> int:
    tracemalloc.start()
    # Not `import_file`: it reserves room for the largest file allowed, which would hide a small one's need.
    fit_scenario(summarise(import_bytes(path.read_bytes()).calls))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main(folder: Path) -> bool:
    verdicts = []
    large, small = folder / "large", folder / "small"
    for form, write in {**import_samples.JSON_FORMS, "CSV": import_samples.csv}.items():
        large.write_text(write(SPANS), encoding="utf-8")
        small.write_text(write(FEWER), encoding="utf-8")
        # Equal work on both sides: on a busy machine, the best of a few short runs is luckier than that of long ones.
        contenders = [partial(import_and_fit, large), partial(import_and_fit, small, SPANS // FEWER)]
        if form != "CSV":
            contenders += [partial(load, large), partial(load_undisturbed, large)]
        ours, in_parts, *loading = least_cpu(*contenders, rounds=ROUNDS)
        peak = peak_bytes(large)
        print(f"{form}: {large.stat().st_size / 1e6:.0f} MB in {ours:.2f} s, with {peak / 1e6:.0f} MB at the peak")
        if loading:
            verdicts.append(verdict(f"{form}, CPU over json.load's", ours / loading[0], at_most=5))
            print(f"       {form}, the same with json.load's garbage collector paused too: {ours / loading[1]:.2f}")
        verdicts += [
            verdict(f"{form}, CPU over the same calls in 4 files", ours / in_parts, at_most=1.3),
            verdict(f"{form}, memory for 4 times the calls", peak / peak_bytes(small), at_most=4.5),
        ]
    large.write_text(import_samples.otlp(SPANS), encoding="utf-8")
    for fault, content in {"size": b" " * (MAX_BYTES + 1), "depth": b"[" * MAX_BYTES}.items():
        small.write_bytes(content)
        refusing, importing = least_cpu(partial(refuse, small), partial(import_and_fit, large), rounds=ROUNDS)
        verdicts.append(verdict(f"refusal for {fault}, CPU over an import's", refusing / importing, at_most=0.5))
    return all(verdicts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
