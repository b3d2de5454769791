import importlib.metadata
import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from engine.exercises import EXERCISES, notebook, write_notebook
from engine.inputs import InputError

nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")

SOLUTIONS = Path(__file__).parent / "solutions"


def test_in_a_real_kernel_each_starter_misses_and_plays_and_a_mended_cell_passes(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    file = tmp_path / "student" / "lab.ipynb"
    file.parent.mkdir()
    write_notebook(file, "ko")
    lab = nbformat.read(file, as_version=4)
    nbformat.validate(lab)
    added = {
        "mended": "%%exercise back-off\n" + (SOLUTIONS / "back_off.py").read_text("utf-8"),
        "typo": "%%exercise back-off\nimport time\ndef answer(:",
        "trying": "from practice_shop import get_price\nprint(get_price())",
        "elsewhere": re.sub(r"SOURCE = .*", "SOURCE = 'resilience-playground'", lab.cells[1].source),
    }
    lab.cells += [nbformat.v4.new_code_cell(source, id=name) for name, source in added.items()]

    nbclient.execute(lab, cwd=str(file.parent), timeout=300, allow_errors=True)

    shown = {cell.id: cell.outputs[-1] for cell in lab.cells if cell.cell_type == "code"}
    for name in EXERCISES:
        assert re.search("아직 통과하지 못했습니다.*✕.*<iframe", shown[name].data["text/html"], re.DOTALL)
    assert shown["mended"].data["text/plain"].startswith("✓ 통과")
    assert " cell:3" in shown["typo"].text
    assert "159,000" in shown["trying"].text
    assert "SOURCE에 넣으세요" in shown["elsewhere"].evalue, "It never installs by name."
    assert list(file.parent.iterdir()) == [file]


def test_a_notebook_that_is_there_is_kept(tmp_path):
    file = tmp_path / "lab.ipynb"
    file.write_text("my work")
    with pytest.raises(InputError, match="left as it is"):
        write_notebook(file, "en")
    assert file.read_text() == "my work"


@pytest.mark.parametrize(
    ("noted", "source"),
    [
        ({"url": "https://git.example/class.git", "vcs_info": {"vcs": "git"}}, "git+https://git.example/class.git"),
        ({"url": (Path.home() / "내 수업").as_uri(), "dir_info": {}}, (Path.home() / "내 수업").as_posix()),
    ],
)
def test_an_installed_copy_hands_on_where_it_came_from(noted, source, tmp_path, monkeypatch):
    origin = json.dumps(noted)
    monkeypatch.setattr(notebook, "__name__", "resilience_playground.engine.exercises.notebook")
    monkeypatch.setattr(importlib.metadata, "distribution", lambda _: SimpleNamespace(read_text=lambda _: origin))
    write_notebook(tmp_path / "lab.ipynb", "en")
    assert f"SOURCE = r'{source}'" in (tmp_path / "lab.ipynb").read_text("utf-8")
