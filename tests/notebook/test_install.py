import json
import sys

import pytest

from threpl.notebook.install import install_kernel

pytestmark = pytest.mark.python


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    monkeypatch.delenv("THREPL_CPU_AS_GPU", raising=False)
    return tmp_path / "kernels" / "itorch" / "kernel.json"


def test_the_kernel_keeps_the_choice_of_cpu_as_gpu(spec, monkeypatch):
    assert install_kernel() == 0
    assert "THREPL_CPU_AS_GPU" not in json.loads(spec.read_text())["env"]
    monkeypatch.setenv("THREPL_CPU_AS_GPU", "1")
    assert install_kernel() == 0
    assert json.loads(spec.read_text())["env"]["THREPL_CPU_AS_GPU"] == "1"
    assert list(spec.parent.iterdir()) == [spec]


def test_another_kernel_of_the_name_is_kept(spec, capsys):
    spec.parent.mkdir(parents=True)
    spec.write_text('{"argv": ["itorch_launcher"]}')
    assert install_kernel() == install_kernel() == 0
    assert "itorch_launcher" in spec.with_suffix(".json.old").read_text()
    assert "kernel.json.old" in capsys.readouterr().out


def test_failures_are_one_line(spec, monkeypatch, capsys):
    spec.parent.parent.write_text("a file in the way")
    assert install_kernel() == 1
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    assert install_kernel() == 1
    blocked, missing = capsys.readouterr().err.splitlines()
    assert "cannot install the kernel" in blocked and missing.endswith("-m pip install ipykernel")
