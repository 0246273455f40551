import pytest
from helpers import Lua


@pytest.fixture
def gpu(lua, monkeypatch):
    """A session under --cpu-as-gpu, with cudnn loaded. `lua` is one without the flag, in the same folder."""
    monkeypatch.setenv("THREPL_CPU_AS_GPU", "1")
    session = Lua()
    session.run("require 'cudnn' torch.manualSeed(1)")
    yield session
    session.session.close()
