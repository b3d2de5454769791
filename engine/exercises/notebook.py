"""The exercises as one notebook, for Jupyter or Colab, and the `%%exercise` magic that marks its cells.

A student's code lives only in its cell. No file is written beside the notebook, so none can be written over.
"""

import importlib.metadata
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..inputs import InputError
from ..text import Language, Message, redact, render, say
from . import practice_shop
from .definitions import EXERCISES, Exercise, exercise_named
from .marking import PROJECT, Mark, mark_code
from .report import cell_html, result_line
from .student_files import MAGIC, SHOP, create, starter_code

# It never installs by name: the name is not ours in any package index. SOURCE is raw, for a pasted Windows path.
# A clone is used in place only if the kernel has our requirements, of which tomli_w is the least common.
_SETUP = """\
# {about_source}
SOURCE = r{source!r}

import sys
from importlib.util import find_spec
from pathlib import Path

if Path(SOURCE, "engine", "exercises").is_dir() and find_spec("tomli_w"):
    sys.path.append(SOURCE)
    from engine.exercises import add_exercise_magic
else:
    if not find_spec("resilience_playground"):
        assert SOURCE.startswith(("git+", "http")) or (SOURCE and Path(SOURCE).exists()), {no_source!r}
        %pip install --quiet "{{SOURCE}}"
    from resilience_playground.engine.exercises import add_exercise_magic

add_exercise_magic(get_ipython(), {language!r})"""


def write_notebook(file: Path, language: Language) -> None:
    """Raises InputError."""
    try:
        create(file, json.dumps(_notebook(language), ensure_ascii=False, indent=1) + "\n")
    except FileExistsError:
        raise InputError(say("exercises.notebook.exists", file=str(file))) from None


def _notebook(language: Language) -> dict[str, Any]:
    def words(message: Message) -> str:
        return render(message, language)

    setup = _SETUP.format(
        about_source=words(say("exercises.notebook.source")),
        source=_source(),
        no_source=words(say("exercises.notebook.no_source")),
        language=language,
    )
    shop = f"```python\n{SHOP.read_text('utf-8')}```"
    cells = [_text_cell("about", words(say("exercises.notebook.about"))), _code_cell("setup", setup)]
    for number, (name, exercise) in enumerate(EXERCISES.items(), 1):
        cells.append(_text_cell(f"{name}-task", f"## {number}. {words(exercise.title)}\n\n{words(exercise.task)}"))
        cells.append(_code_cell(name, f"{MAGIC} {name}\n{starter_code(exercise).rstrip()}"))
    cells.append(_text_cell("shop", f"## {words(say('exercises.notebook.shop'))}\n\n{shop}"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _text_cell(name: str, source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": source.splitlines(keepends=True)}


def _code_cell(name: str, source: str) -> dict[str, Any]:
    return _text_cell(name, source) | {"cell_type": "code", "execution_count": None, "outputs": []}


def _source() -> str:
    """Where this copy of the project came from: a clone's own folder, or the path or address that pip noted."""
    if __name__.startswith("engine."):
        return PROJECT.as_posix()
    from urllib.request import url2pathname  # Marking does not wait for this import.

    origin = json.loads(importlib.metadata.distribution("resilience-playground").read_text("direct_url.json") or "{}")
    url = str(origin.get("url", ""))
    if "vcs_info" in origin:
        return f"git+{url}"
    return Path(url2pathname(urlsplit(url).path)).as_posix() if url.startswith("file:") else url


@dataclass(frozen=True, repr=False)
class MarkedCell:
    """A notebook shows it as the marks and the player, and a terminal as text."""

    exercise: Exercise
    marks: list[Mark]
    language: Language

    def _repr_html_(self) -> str:
        return cell_html(self.exercise, self.marks, self.language)

    def __repr__(self) -> str:
        lines = [result_line(self.exercise, self.marks), *(each.miss for each in self.marks if each.miss)]
        return "\n".join(render(line, self.language) for line in lines)


def add_exercise_magic(shell: Any, language: Language) -> None:
    """From now on, IPython's `shell` marks a cell that starts with `%%exercise NAME`."""

    def exercise(line: str, cell: str) -> MarkedCell | None:
        try:
            chosen = exercise_named(line.strip())
            # An empty line in place of the magic's, so that a message's line number is the cell's.
            return MarkedCell(chosen, mark_code(chosen, "cell", "\n" + cell), language)
        except InputError as error:
            print(render(redact(error.message), language), file=sys.stderr)
            return None

    shell.register_magic_function(exercise, "cell")
    # So that a student can try the services, or their own code, in any other cell.
    sys.modules[SHOP.stem] = practice_shop
    print(render(say("exercises.notebook.ready"), language))
