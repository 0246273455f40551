"""Whatever stops a save, in whichever language, the old file stays whole."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from helpers import COMMAND

resource = pytest.importorskip("resource")

SAVES = {
    "lua": [*COMMAND, "-e", "torch.save('a.t7', torch.ones(1e5))"],
    "python": [sys.executable, "-c", "import threpl; threpl.save(threpl.ones(10**5), 'a.t7')"],
    "convert": [*COMMAND, "--convert", "in.npy", "a.t7"],
}

# A mapping is asked for its items in the middle of the save.
STOPPED = """import os, sys, threpl
class Stop(dict):
    def items(self):
        os.kill(os.getpid(), int(sys.argv[1]))
        return super().items()
threpl.save([threpl.ones(10**5), Stop()], 'a.t7')"""


def fill_the_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))


@pytest.mark.parametrize("way", SAVES)
def test_running_out_of_room(tmp_path, way):
    np.save(tmp_path / "in.npy", np.ones(10**5))
    (tmp_path / "a.t7").write_text("old")
    result = subprocess.run(SAVES[way], cwd=tmp_path, capture_output=True, preexec_fn=fill_the_disk, check=False)
    assert result.returncode == 1
    assert b"File too large" in result.stderr
    assert (tmp_path / "a.t7").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.t7", "in.npy"]


@pytest.mark.python
@pytest.mark.parametrize(("stop", "files_left"), [(signal.SIGINT, 1), (signal.SIGKILL, 2)])
def test_a_signal(tmp_path, stop, files_left):
    (tmp_path / "a.t7").write_text("old")
    command = [sys.executable, "-c", STOPPED, str(stop.value)]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == -stop
    assert (tmp_path / "a.t7").read_text() == "old"
    assert len(list(tmp_path.iterdir())) <= files_left
