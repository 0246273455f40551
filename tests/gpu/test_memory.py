"""The device's memory, which Lua's collector cannot see."""

import weakref

import pytest
from helpers import Lua

torch = pytest.importorskip("torch")


class SmallDevice(torch.overrides.TorchFunctionMode):
    """Has room for so many megabytes in tensors of a megabyte or more."""

    def __init__(self, room):
        super().__init__()
        self.room, self.live, self.peak = room, weakref.WeakSet(), 0

    def __torch_function__(self, function, _types, arguments=(), options=None):
        result = function(*arguments, **(options or {}))
        if isinstance(result, torch.Tensor) and result.untyped_storage().nbytes() >= 2**20:
            in_use = sum(storage.nbytes() for storage in {*self.live, result.untyped_storage()}) / 2**20
            if in_use > self.room:
                raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 1.00 MiB")
            self.live.add(result.untyped_storage())
            self.peak = max(self.peak, in_use)
        return result


@pytest.fixture
def session(monkeypatch):
    monkeypatch.setenv("THREPL_DEVICE", "cpu")
    session = Lua()
    session.run("require 'cutorch' N = 2 ^ 18")
    return session


def test_a_long_run_stays_flat(session):
    with SmallDevice(10**6) as device:
        session.run("local x = torch.CudaTensor(N) for _ = 1, 400 do x = torch.cumsum(x + 1) end")
    assert device.peak < 50


@pytest.mark.parametrize("making", ["x + 1", "x:clone()", "x:cumsum()", "torch.CudaTensor(N)", "x:cat(x[{{1}}])"])
def test_dead_tensors_are_collected_before_the_device_is_called_full(session, making):
    with SmallDevice(4):
        session.run(f"local x = torch.CudaTensor(N) for _ = 1, 20 do local y = {making} end")


def test_a_full_device_is_an_error_after_which_it_works(session):
    with SmallDevice(4):
        message = session.error("kept = {} for i = 1, 9 do kept[i] = torch.CudaTensor(N) end")
        assert message == "test:1: new: out of memory: the device has no room for 1.00 MiB"
        assert session.show("(function() kept = nil return torch.CudaTensor(N):fill(1):sum() end)()") == "262144"
