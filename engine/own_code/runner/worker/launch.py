"""The worker's script. It loads this folder under a name of its own, so that it hides none of the agent's modules."""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    folder, name = Path(__file__).resolve().parent, "_resilience_worker"
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    assert spec
    sys.modules[name] = importlib.util.module_from_spec(spec)
    importlib.import_module(name + ".main").serve()
