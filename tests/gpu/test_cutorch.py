"""Cuda tensors, and cutorch's functions."""

import re

import pytest


def test_cuda_types_are_their_own(gpu):
    assert gpu.show("torch.Tensor{0.5}:cuda():type(), torch.ones(1):cudaLong():type(), torch.CudaStorage{2}[1]") == (
        "torch.CudaTensor torch.CudaLongTensor 2"
    )
    assert gpu.show("torch.ones(1):cudaHalf():mul(3), torch.ones(2, 'torch.CudaTensor')") == "1[3] 2[1 1]"
    gpu.run("torch.setdefaulttensortype('torch.CudaTensor')")
    assert gpu.show("torch.zeros(1):type(), torch.Storage().__typename, torch.sqrt(4), torch.random(1, 1)") == (
        "torch.CudaTensor torch.CudaStorage 2 1"
    )
    assert gpu.show("torch.getRNGState():type(), nn.Linear(1, 1).weight:type()") == "torch.ByteTensor torch.CudaTensor"


@pytest.mark.parametrize(
    ("expression", "kind"),
    [
        *[(call, "CudaByteTensor") for call in ("x:gt(0)", "torch.eq(x, x)", "x:cudaLong():ne(1)")],
        *[(f"select(2, x:{call})", "CudaLongTensor") for call in ("max(1)", "sort()", "topk(1)", "mode()")],
        *[(call, "CudaLongTensor") for call in ("x:nonzero()", "torch.multinomial(x[1], 1)")],
        *[(call, "CudaTensor") for call in ("x:clone()", "x * x", "x + 1", "x:sum(1)", "x:t():contiguous()")],
        *[(call, "CudaTensor") for call in ("x[x:gt(1)]", "torch.cat({x, x})", "torch.inverse(x)", "x:index(1, x[1])")],
        ("x:size()", "LongStorage"),
        ("x:storage().new(x:storage(), 2)", "CudaStorage"),
    ],
)
def test_the_types_of_results(gpu, expression, kind):
    gpu.run("x = torch.CudaTensor{{1, 2}, {2, 1}}")
    assert gpu.show(f"torch.type(({expression}))") == f"torch.{kind}"


def test_every_type_copies_to_every_other(gpu):
    gpu.run("""local names = ('byte char short int long half float double'):split(' ')
        for _, name in ipairs(('Byte Char Short Int Long Half Double'):split(' ')) do
            names[#names + 1] = 'cuda' .. name
        end
        names[#names + 1] = 'cuda'
        local x = torch.Tensor{{1, 2}, {3, 100}}
        for _, from in ipairs(names) do for _, to in ipairs(names) do
            local y = x[to](x):clone():fill(0):copy(x[from](x):t())
            assert(y:double():equal(x:t()), from .. ' to ' .. to)
        end end""")


@pytest.mark.parametrize(
    "code",
    [
        "x:add(host)",
        "host:cmul(x)",
        "torch.mm(x, host)",
        "x:set(host)",
        "torch.cat({x, host})",
        "nn.Tanh():cuda():forward(host)",
        "nn.Tanh():float():forward(x)",
        "nn.MSECriterion():cuda():forward(x, host)",
    ],
)
def test_the_host_and_the_device_do_not_mix(gpu, code):
    gpu.run("host = torch.FloatTensor(2, 2):fill(1) x = host:cuda()")
    message = gpu.error(code)
    assert message.startswith("test:1: ")
    assert ":cuda()" in message or ":float()" in message


def test_class_numbers_may_be_in_either_memory(gpu):
    gpu.run("x, classes = torch.FloatTensor{{-1, -2}}, torch.LongTensor{2} loss = nn.ClassNLLCriterion()")
    assert gpu.show("loss:float():forward(x, classes:cuda()), loss:cuda():forward(x:cuda(), classes) + 0") == "2 2"


def test_an_index_is_checked_again_once_it_has_changed(gpu):
    gpu.run("table, numbers = nn.LookupTable(3, 2):cuda(), torch.CudaTensor{1, 3} table:forward(numbers)")
    assert "index 4 out of range" in gpu.error("numbers:narrow(1, 2, 1):add(1) table:forward(numbers)")


def test_views_follow_a_layer_that_writes_their_storage(gpu):
    gpu.run("""layer = nn.SpatialConvolution(1, 1, 1, 1):cuda() layer.weight:fill(2) layer.bias:zero()
        view = layer:forward(torch.CudaTensor{{{1, 2}}}):view(2):narrow(1, 2, 1) assert(view[1] == 4)
        layer:forward(torch.CudaTensor{{{1, 5}}})""")
    assert gpu.show("view") == "1[10]"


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


def test_its_draws_and_the_hosts_do_not_disturb_each_other(gpu):
    gpu.run("torch.manualSeed(3) host = torch.rand(2) torch.manualSeed(3) cutorch.manualSeed(3)")
    gpu.run("x = torch.CudaTensor(2):uniform() assert(torch.rand(2):equal(host) and x:double():dist(host) > 1e-3)")
    assert gpu.show("cutorch.initialSeed(), cutorch.seed() == cutorch.initialSeed()") == "3 true"


def test_until_it_is_seeded_it_follows_the_hosts_seed(gpu):
    gpu.run("function draw(seed) torch.manualSeed(seed) return torch.CudaTensor(3):normal() end")
    assert gpu.show("draw(1):equal(draw(1)), draw(1):equal(draw(2))") == "true false"


def test_the_state_of_another_kind_of_device_serves_as_a_seed(gpu):
    gpu.run("function draw() cutorch.setRNGState(torch.ByteTensor(99):fill(7)) return torch.CudaTensor(3):normal() end")
    assert gpu.show("draw():equal(draw())") == "true"


def test_memory_figures_streams_and_events(gpu):
    gpu.run("free, total = cutorch.getMemoryUsage(1) assert(0 < free and free <= total)")
    gpu.run("cutorch.reserveStreams(2) cutorch.setStream(2) cutorch.Event():waitOn() cutorch.synchronize()")
    assert gpu.show("cutorch.getStream(), cutorch.getDeviceProperties(1).totalGlobalMem == total") == "2 true"


def test_nccl(gpu):
    gpu.run("require 'nccl' a, b = torch.CudaTensor{1, 2}, torch.CudaTensor{10, 20} nccl.allReduce{a, b}")
    assert gpu.show("a, b") == "2[11 22] 2[11 22]"


def test_profile_shows_the_trips_to_the_host(gpu, device):
    text = gpu.run(
        "x = torch.eye(2):cuda() torch.inverse(x) profile(function() torch.inverse(torch.inverse(x:add(x))) end)"
    )
    assert bool(re.search(r"Computed on the host.*\n.* 2  inverse\n$", text)) == (device != "cpu-as-gpu")


@pytest.mark.parametrize("kind", ["Byte", "Char", "Short"])
def test_indices_may_be_of_the_tensors_own_type(gpu, kind):
    gpu.run(f"x, at = torch.Cuda{kind}Tensor{{5, 6, 7}}, torch.Cuda{kind}Tensor{{3, 1}}")
    assert gpu.show("x:index(1, at), x:gather(1, at), x:clone():indexFill(1, at, 2)") == "2[7 5] 2[7 5] 3[2 6 2]"
    assert "out of range" in gpu.error("x:index(1, at:zero())")
    assert "invalid arguments" in gpu.error("x:cuda():index(1, at)")


def test_geometric_takes_the_chance_of_stopping(gpu):
    assert float(gpu.show("torch.CudaTensor(10000):geometric(0.8):mean()")) == pytest.approx(1.25, abs=0.03)
    assert "but is 3" in gpu.error("torch.CudaTensor(1):geometric(3)")


def test_a_tensor_with_no_storage_is_on_no_device(gpu):
    gpu.run("x = torch.CudaTensor()")
    assert gpu.show("x:getDevice(), x:resize(1):getDevice(), x:storage():getDevice()") == "0 1 1"
