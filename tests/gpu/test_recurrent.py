"""cudnn's recurrent layers. `tests/conversion` compares them with PyTorch's."""

import pytest
from nn.checks import check_module


@pytest.mark.parametrize("layer", ["RNNTanh(3, 2, 2)", "BLSTM(3, 2, 2, true)", "BGRU(3, 2, 2)"])
def test_gradients(gpu, layer):
    check_module(gpu, f"cudnn.{layer}:double()", "torch.randn(3, 2, 3)")


def test_a_saved_layer_runs_without_the_flag_and_carries_its_states(gpu, lua):
    gpu.run("""local rnn, x = cudnn.LSTM(3, 2, 2, false, 0, true), torch.randn(4, 2, 3):cuda()
        torch.save('m.t7', {rnn = rnn:clone(), x = x, y = rnn:forward(x)})""")
    lua.run("f = torch.load('m.t7') f.rnn:forward(f.x[{{1, 3}}])")
    assert lua.show("cudnn, f.rnn:forward(f.x[{{4}}]):dist(f.y[4]) < 1e-6") == "nil true"
    assert "time x batch x 3, but is" in lua.error("f.rnn:forward(f.x[1])")


def test_packed_sequences_give_what_each_gives_alone(gpu):
    gpu.run("""rnn, x = cudnn.BGRU(3, 2, 2), torch.randn(4, 2, 3):cuda()
        local packed = rnn:packPaddedSequence(x, {4, 2})
        y, lengths = rnn:padPackedSequence{rnn:forward(packed), packed[2]}""")
    assert gpu.show("lengths[2], rnn:forward(x[{{1, 2}, {2}}]):dist(y[{{1, 2}, {2}}]) < 1e-6") == "2 true"


def test_all_matrices_come_before_all_biases(gpu):
    gpu.run("rnn = cudnn.GRU(5, 2, 2)")
    places = (
        "rnn:weights()[1][4]:storageOffset(), rnn:weights()[2][1]:storageOffset(), rnn:biases()[1][1]:storageOffset()"
    )
    assert gpu.show(places) == "31 43 67"


def test_a_layer_that_skips_its_input_matrices_adds_the_input_to_each_gate(gpu):
    gpu.run("""rnn = cudnn.RNNTanh(2, 2, 1) rnn.inputMode = 'CUDNN_SKIP_INPUT' rnn:reset().weight:zero()
        x = torch.randn(3, 1, 2):cuda()""")
    assert gpu.show("rnn.weight:nElement(), #rnn:weights()[1], rnn:forward(x):dist(torch.tanh(x)) < 1e-6") == "8 1 true"


def test_dropout_between_layers_has_the_gradient_of_its_own_draws(gpu):
    gpu.run("""rnn, x = cudnn.LSTM(3, 4, 3, false, 0.5), torch.randn(4, 2, 3):cuda()
        local function loss(input) cutorch.manualSeed(1) return rnn:forward(input):sum() end
        loss(x)
        local slope, step = rnn:backward(x, rnn.output:clone():fill(1)):clone(), torch.randn(4, 2, 3):cuda():mul(0.02)
        assert(rnn:updateGradInput(x, rnn.output:clone():fill(1)):dist(slope) < 1e-6)
        assert(math.abs((loss(x + step) - loss(x - step)) / 2 / slope:dot(step) - 1) < 0.05)""")
