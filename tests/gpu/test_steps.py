"""What a whole training step asks of the device."""

import sys

import pytest

torch = pytest.importorskip("torch")

import benchmark_device  # noqa: E402
import device_workloads  # noqa: E402
from gpu import pretend  # noqa: E402

# For each model, the losses that a step reads, and the tensors of its batch.
CROSSINGS = {"resnet": (1, 2), "dcgan": (3, 1), "lstm": (1, 2), "unrolled": (1, 2), "style": (1, 2)}


def launches(run):
    run(2)
    with pretend.Launches() as counted:
        run(1)
    return counted.calls


@pytest.mark.parametrize("name", CROSSINGS)
def test_a_step_crosses_only_with_its_batch_and_its_losses(name, monkeypatch):
    monkeypatch.setenv("THREPL_DEVICE", pretend.NAME)
    with pretend.PretendDevice(has_doubles=False) as device:
        session, run = benchmark_device.in_threpl(name, device_workloads.SIZES["tiny"][name])
        run(2)
        device.crossings.clear()
        session.context.device.trips.clear()
        run(1)
    assert (device.crossings["reads"], device.crossings["uploads"]) == CROSSINGS[name]
    assert not session.context.device.trips


@pytest.mark.parametrize("name", CROSSINGS)
def test_a_step_makes_at_most_twice_the_calls_of_pytorch(name, monkeypatch):
    monkeypatch.setenv("THREPL_DEVICE", "cpu")
    # As on a GPU, where an optimiser takes all the parameters in each call.
    monkeypatch.setattr(sys.modules["torch.optim.optimizer"], "_get_foreach_kernels_supported_devices", lambda: ["cpu"])
    sizes = device_workloads.SIZES["tiny"][name]
    ours = launches(benchmark_device.in_threpl(name, sizes)[1])
    theirs = launches(benchmark_device.in_pytorch(name, sizes, "cpu"))
    print(ours.total(), theirs.total())
    assert 0 < ours.total() <= 2 * theirs.total()
