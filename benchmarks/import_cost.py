"""What importing 100,000 spans costs beside `json.load`, how that grows, and how soon an absurd file is refused."""

import contextlib
import json
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

from engine.bad_input import InputError
from engine.importing import fit_scenario, import_file, summarise
from engine.importing.limits import MAX_BYTES

from . import import_samples
from .measure import least_cpu, verdict

SPANS = 100_000
FEWER = SPANS // 4
ROUNDS = 3


def load(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        json.load(file)


def import_and_fit(path: Path) -> None:
    fit_scenario(summarise(import_file(path).calls))


def refuse(path: Path) -> None:
    with contextlib.suppress(InputError):
        import_file(path)
        sys.exit(f"{path.name} was not refused")


def peak_bytes(path: Path) -> int:
    tracemalloc.start()
    import_and_fit(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main(folder: Path) -> bool:
    verdicts = []
    large, small = folder / "large", folder / "small"
    for form, write in {**import_samples.JSON_FORMS, "CSV": import_samples.csv}.items():
        large.write_text(write(SPANS), encoding="utf-8")
        small.write_text(write(FEWER), encoding="utf-8")
        contenders = [partial(import_and_fit, large), partial(import_and_fit, small)]
        ours, fewer, *loading = least_cpu(*contenders, *[partial(load, large)] * (form != "CSV"), rounds=ROUNDS)
        peak = peak_bytes(large)
        print(f"{form}: {large.stat().st_size / 1e6:.0f} MB in {ours:.2f} s, with {peak / 1e6:.0f} MB at the peak")
        verdicts += [verdict(f"{form}, CPU over json.load's", ours / theirs, at_most=5) for theirs in loading]
        verdicts += [
            verdict(f"{form}, CPU for 4 times the calls", ours / fewer, at_most=6),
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
