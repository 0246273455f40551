import contextlib
import os

import pytest
from helpers import Lua

# THREPL_DEVICE=cuda scripts/test tests/gpu runs these on a real GPU as well.
DEVICES = ["cpu-as-gpu", "pretend", *filter(None, [os.environ.get("THREPL_DEVICE")])]


@pytest.fixture(params=DEVICES)
def device(request, monkeypatch):
    """Chooses each device in turn, for the sessions that a test starts."""
    rules = contextlib.nullcontext()
    if request.param == "cpu-as-gpu":
        monkeypatch.setenv("THREPL_CPU_AS_GPU", "1")
    elif request.param == "pretend":
        pytest.importorskip("torch")
        from gpu import pretend

        monkeypatch.setenv("THREPL_DEVICE", pretend.NAME)
        rules = pretend.PretendDevice()
    else:
        monkeypatch.setenv("THREPL_DEVICE", request.param)
    with rules:
        yield request.param


@pytest.fixture
def gpu(lua, device):
    """A session with cudnn loaded. `lua` is one that has not required it, in the same folder."""
    session = Lua()
    session.run("require 'cudnn' torch.manualSeed(1)")
    yield session
    session.session.close()
