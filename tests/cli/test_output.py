import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.cli.commands import export
from engine.cli.output import reporting_lost_output
from engine.inputs import InputError

FULL_DISK = Path("/dev/full")


def test_output_is_written_in_utf_8_and_never_over_the_input(tmp_path, capsys):
    scenario, module = tmp_path / "scenario.toml", tmp_path / "policy.py"
    scenario.write_text(source := 'story = "custom"\n[tools."재고"]', "utf-8")
    export.command(scenario, "재고", "tenacity")
    export.command(scenario, "재고", "tenacity", module)
    assert module.read_text("utf-8") == capsys.readouterr().out
    for output, problem in ((scenario, "would be lost"), (tmp_path / "absent" / "policy.py", "Cannot write")):
        with pytest.raises(InputError, match=problem):
            export.command(scenario, "재고", "tenacity", output)
    assert scenario.read_text("utf-8") == source


@pytest.mark.skipif(sys.platform != "linux", reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["--help"], ["export", "/dev/null", "--tool", "search_web", "--to", "urllib3"]])
def test_a_full_disk_on_standard_output_is_a_sentence(arguments):
    with FULL_DISK.open("w") as full:
        done = subprocess.run([sys.executable, "-m", "engine", *arguments], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr == b"Error: The output could not be written in full: No space left on device.\n"


@pytest.mark.parametrize("command", ["lessons", "exercise", "--help"])
def test_a_reader_that_has_left_gets_no_traceback(command):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        done = subprocess.run([sys.executable, "-m", "engine", command], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("code", "reader_has_left", "raised"),
    [(errno.EPIPE, True, SystemExit), (errno.EINVAL, True, SystemExit), (errno.EINVAL, False, OSError)],
)
def test_a_closed_pipe_is_a_quiet_exit_under_either_system_s_code(code, reader_has_left, raised, monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as reader, os.fdopen(writing, "w") as writer:
        if reader_has_left:
            reader.close()
        monkeypatch.setattr(sys, "stdout", writer)
        with pytest.raises(raised), reporting_lost_output():
            raise OSError(code, "")
