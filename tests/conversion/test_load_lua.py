"""threpl.load_lua, against what Lua computed before it saved the file."""

import copy
import pickle

import pytest
import torch

import threpl

close = torch.testing.assert_close

NET = """chain(nn.SpatialConvolution(2, 2, 2, 2), nn.SpatialBatchNormalization(2), nn.ReLU(true),
    nn.Transpose({3, 4}), nn.View(-1, 8), nn.Concat(2):add(nn.Linear(8, 2)):add(nn.Narrow(2, 3, 1)))"""
CASES = {
    "chain": NET,
    "graph": """(function() local x = nn.Identity()() local a, b = nn.SplitTable(2)(x):split(2)
        return nn.gModule({x}, {nn.CMulTable(){nn.Bottle(nn.Linear(3, 3))(a), b}, nn.Tanh()(a)}) end)()""",
    "in place": "nn.ConcatTable():add(nn.MulConstant(2, true)):add(nn.Bottle(nn.Linear(3, 1)))",
    "groups": "chain(nn.DataParallelTable(1):add(cudnn.SpatialConvolution(2, 4, 2, 2, 1, 1, 0, 0, 2), 1), nn.Tanh())",
    "read by its class": "chain(nn.Contiguous(), nn.View(-1, 3), nn.WeightNorm(nn.Linear(3, 2)))",
}


def trained(save, code):
    """The file has the network as it was before the pass."""
    save(f"""local net, x = ({code}):double(), torch.randn(2, 2, 3, 3)
        net:forward(torch.randn(4, 2, 3, 3))
        local after, fed = net:clone(), x:clone()
        local y = after:forward(fed)
        after:zeroGradParameters()
        local dy = nn.utils.recursiveCopy({{}}, y)
        local dx = after:backward(fed, nn.utils.recursiveCopy({{}}, y), 0.5)
        return {{net = net, after = after, x = x, y = dy, dx = dx, gradients = select(2, after:parameters())}}""")
    return threpl.load_lua("m.t7")


@pytest.mark.parametrize("code", CASES.values(), ids=CASES)
def test_forward_and_backward(save, code):
    file = trained(save, code)
    net, x = file.net, file.x.clone()
    net.zeroGradParameters()
    y = net.forward(x)
    close((y, x), (file.y, file.x))
    close(net.backward(x, y, 0.5), file.dx)
    close(net.parameters()[1], list(file.gradients))


def test_inner_layers_have_the_state_of_the_last_pass(save):
    file = trained(save, NET)
    first = file.net.forward(file.x)
    file.net.backward(file.x, first)
    for own, expected in zip(file.net.listModules(), file.after.listModules()):
        close((own.output, own.gradInput), (expected.output, expected.gradInput))
    close(file.net.get(1).running_var, file.after.get(1).running_var)
    assert file.net.forward(torch.ones(3, 2, 3, 3)).shape == (3, 3) == file.net.output.shape
    close(first, file.y)


def test_a_saved_output_is_not_written_over(save):
    save("local net = nn.Exp() return {net = net, y = net:forward(torch.zeros(1))}")
    file = threpl.load_lua("m.t7")
    file.net.forward(torch.ones(1))
    assert file.y.tolist() == [1]


def test_training(save):
    save("return {net = chain(nn.Linear(1, 1)), criterion = nn.MSECriterion(), bare = chain(nn.Tanh())}")
    file, x = threpl.load_lua("m.t7"), torch.tensor([[-1.0], [1.0]])
    net, criterion = file.net.float(), file.criterion.float()
    assert net.parameters()[0][0] is net.get(0).weight
    weights, gradients = net.flattenParameters()
    for _ in range(2):
        gradients.zero_()
        loss = criterion.forward(y := net.forward(x), 2 * x + 3)
        net.backward(x, criterion.backward(y, 2 * x + 3))
        net.updateParameters(0.5)
    close((weights, net.get(0).bias, float(loss)), (torch.tensor([2.0, 3]), torch.tensor([3.0]), 0.0))
    assert file.bare.parameters() is None


def test_types_modes_and_state(save):
    save(f"return {NET}")
    net, x = threpl.load_lua("m.t7"), torch.randn(2, 2, 3, 3)
    assert net.type() == "torch.DoubleTensor"
    assert net.type(torch.FloatTensor).forward(x).dtype is net.get(1).running_mean.dtype is torch.float32
    assert net.type("torch.DoubleTensor").get(0).weight.dtype is torch.float64
    assert [net.evaluate().get(1).train, net.training().get(1).train] == [False, True]
    net.forward(x)
    assert [layer.output.numel() for layer in net.clearState().modules] == [0] * 6


def test_changes_to_the_fields_count(save):
    save(f"return {NET}")
    net, x = threpl.load_lua("m.t7").evaluate(), torch.randn(1, 2, 3, 3).double()
    net.forward(x)
    (narrow,), (concat,) = net.findModules("nn.Narrow")
    assert (narrow.index, net.get(3).permutations, net.get(2).value) == (2, [[2, 3]], 0)
    narrow.index, concat.get(0).bias, concat.get(0).weight = 5, None, torch.nn.Parameter(torch.eye(8).double())
    close(net.forward(x), torch.cat([flat := net.get(4).output, flat[:, 5:6]], 1))
    net.remove()
    net.get(4).size, net.get(4).numElements = torch.Size([4, 2]), 8
    assert net.forward(x).shape[-2:] == (4, 2)
    net.replace(lambda layer: net.get(2) if type(layer).__name__ == "View" else layer)
    assert (net.size(), net.add(copy.copy(net.get(2))).forward(x).shape) == (5, (1, 2, 2, 2))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies(save, duplicate):
    file = trained(save, NET)
    file.net.forward(file.x)
    twin = duplicate(file.net)
    file.net.get(0).weight.zero_()
    close(twin.forward(file.x), file.y)


def test_a_class_that_only_convert_knows(save):
    save("""local norm = nn.InstanceNormalization(2) norm.gradWeight, norm.gradBias = torch.zeros(2), torch.zeros(2)
        return {net = chain(nn.ShaveImage(1), norm), model = nn.LanguageModel(), hot = OneHot(3)}""")
    file, x, dy = threpl.load_lua("m.t7"), torch.randn(1, 2, 5, 5).double(), torch.randn(1, 2, 3, 3).double()
    leaves = [t.clone().requires_grad_() for t in (x, *file.net.parameters()[0])]
    y = torch.nn.functional.instance_norm(leaves[0][..., 1:-1, 1:-1], weight=leaves[1], bias=leaves[2], eps=1e-3)
    close(file.net.forward(x), y)
    close((file.net.backward(x, dy), *file.net.parameters()[1]), torch.autograd.grad(y, leaves, dy))
    words = torch.tensor([[1, 3]])
    assert file.hot.forward(words[0]).tolist() == [[1, 0, 0], [0, 0, 1]]
    close(file.model.evaluate().forward(words), threpl.to_pytorch("m.t7", "model")(words))


def test_it_opens_any_class_and_runs_no_function(save, tmp_path):
    save("""torch.class('nn.Rare', 'nn.Linear')
        local rare, own, frozen = nn.Rare(1, 1), nn.Identity(), nn.Linear(1, 1)
        function own.updateOutput() io.open('ran', 'w'):close() end
        function frozen.accGradParameters() end
        return {rare = chain(rare), own = own, frozen = frozen}""")
    file, x = threpl.load_lua("m.t7"), torch.ones(1)
    assert [weight.dtype for weight in file.rare.float().evaluate().parameters()[0]] == [torch.float32] * 2
    with pytest.raises(threpl.LuaError, match=r"no PyTorch rule for nn\.Rare"):
        file.rare.forward(x)
    with pytest.raises(threpl.LuaError, match="load_lua does not run"):
        file.own.forward(x)
    file.frozen.zeroGradParameters().backward(x, file.frozen.forward(x))
    assert (file.frozen.gradBias.item(), (tmp_path / "ran").exists()) == (0, False)
