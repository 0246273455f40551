"""Cuda tensors, and cutorch's functions."""

import pytest


def test_cuda_types_are_the_cpus(gpu):
    assert gpu.show("torch.Tensor{0.5}:cuda():type(), torch.ones(1):cudaLong():type(), torch.CudaStorage{2}[1]") == (
        "torch.FloatTensor torch.LongTensor 2"
    )
    assert gpu.show("torch.ones(1):cudaHalf():mul(3), torch.ones(2, 'torch.CudaTensor')") == "1[3] 2[1 1]"
    assert gpu.show("torch.isTypeOf(torch.CudaTensor(), 'torch.CudaTensor')") == "true"
    gpu.run("torch.setdefaulttensortype('torch.CudaTensor')")
    assert gpu.show("torch.zeros(1):type()") == "torch.FloatTensor"


@pytest.mark.parametrize(
    ("source", "move"),
    [
        ("torch.FloatTensor{1}", "cuda()"),
        ("torch.FloatTensor{1}", "type('torch.CudaTensor')"),
        ("torch.FloatTensor{1}", "typeAs(torch.ones(1):cuda())"),
        ("torch.LongTensor{1}", "cudaLong()"),
        ("torch.ones(1):cuda()", "float()"),
        ("torch.ones(1, 1):cuda()[1]", "float()"),
        ("torch.ones(1):cuda()", "typeAs(torch.FloatTensor())"),
        ("torch.ones(1):cudaDouble()", "double()"),
    ],
)
def test_a_move_copies(gpu, source, move):
    gpu.run(f"x = {source} y = x:{move}:add(1)")
    assert gpu.show("x, y") == "1[1] 1[2]"


def test_a_tensor_that_is_in_place_is_not_copied(gpu):
    gpu.run("x, d = torch.ones(1):cuda(), torch.ones(1) p = nn.Linear(2, 2):cuda():getParameters()")
    same = "rawequal(x, x:cuda()), rawequal(p, p:cuda()), rawequal(x, x:typeAs(p)), rawequal(d, d:double())"
    assert gpu.show(same) == "true true true true"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("x:index(1, i)", "2[7 5]"),
        ("torch.CudaTensor():index(x, 1, i)", "2[7 5]"),
        ("torch.gather(x, 1, i)", "2[7 5]"),
        ("x:scatter(1, i, 0)", "3[0 9 0]"),
        ("x:indexAdd(1, i, i)", "3[6 9 10]"),
        ("x:indexCopy(1, i, i)", "3[1 9 3]"),
        ("x:indexFill(1, i, 2)", "3[2 9 2]"),
        ("x[mask]", "2[9 7]"),
        ("(function() x[mask] = 1 return x end)()", "3[5 1 1]"),
        ("x:maskedSelect(mask)", "2[9 7]"),
        ("x:maskedFill(mask, 0)", "3[5 0 0]"),
        ("x:maskedCopy(mask, i)", "3[5 3 1]"),
        ("mask:any(), mask:all(), torch.all(x)", "true false true"),
        ("torch.max(mask, i, x, 1)", "1[9] 1[2]"),
        ("rawequal(i, select(2, torch.sort(mask, i, x, 1, true))), i", "true 3[2 3 1]"),
        ("mask:topk(i, x, 1)", "1[5] 1[1]"),
        ("torch.multinomial(i, torch.CudaTensor{0, 1}, 1)", "1[2]"),
        ("select(2, x:sort()):eq(torch.CudaTensor{1, 2, 2})", "3[1 0 1]"),
        ("x:cmul(x:gt(6))", "3[0 9 7]"),
    ],
)
def test_floats_serve_as_indices_and_masks(gpu, expression, expected):
    gpu.run("x, i, mask = torch.CudaTensor{5, 9, 7}, torch.CudaTensor{3, 1}, torch.CudaTensor{0, 1, 1}")
    assert gpu.show(expression) == expected


def test_other_types_are_still_refused(gpu):
    assert "cannot be a subscript" in gpu.error("print(torch.ones(1)[torch.ones(1)])")
    assert "test:1:" in gpu.error("torch.ones(1):index(1, torch.ones(1))")


def test_its_seed_makes_draws_repeat(gpu):
    draw = "torch.CudaTensor(2):uniform()"
    gpu.run(f"cutorch.manualSeedAll(5) a = {draw} state = cutorch.getRNGState() b = {draw}")
    gpu.run(f"cutorch.manualSeed(5, 1) assert(a:equal({draw})) {draw}")
    gpu.run(f"cutorch.setRNGState(state) assert(b:equal({draw}) and not a:equal(b))")


def test_any_device_can_be_chosen(gpu):
    gpu.run("cutorch.setDevice('2') assert(not pcall(cutorch.withDevice, 4, error))")
    assert (
        gpu.show("cutorch.withDevice(3, cutorch.getDevice), cutorch.getDevice(), cutorch.getDeviceCount()") == "3 2 1"
    )
    assert "test:1: invalid device 0" in gpu.error("cutorch.setDevice(0)")


def test_host_tensors_take_sizes(gpu):
    gpu.run("a, b = cutorch.createCudaHostTensor(), cutorch.createCudaHostLongTensor(torch.LongStorage{2, 3})")
    assert gpu.show("a, a:type(), b:fill(1), b:type()") == "[] torch.FloatTensor 2x3[1 1 1 1 1 1] torch.LongTensor"
