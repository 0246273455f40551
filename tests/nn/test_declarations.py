"""A simple layer's one declaration serves its constructor, `input.THNN` and `--convert`."""

import pytest

from threpl.checkpoints.pytorch.declarations import declarations


@pytest.mark.parametrize("layer", list(declarations()), ids=lambda layer: layer.name)
def test_python_reads_the_fields_that_the_constructor_sets(lua, layer):
    arguments = ["1", "2", "3", "4"][: len(layer.numbers)] + ["true"] * layer.may_work_in_place
    if layer.name == "Threshold":  # in place, its value may not exceed its threshold
        arguments[1] = "0"
    fields = [*layer.numbers, *["inplace"] * layer.may_work_in_place]
    if layer.name == "SoftPlus":  # its threshold is no argument
        arguments[1] = "20"
    lua.run(f"require 'nn' m = nn.{layer.name}({', '.join(arguments)})")
    assert lua.show(", ".join(["torch.type(m)", *(f"m.{field}" for field in fields)])).split()[1:] == arguments


def test_settings_have_defaults_and_are_checked(lua):
    lua.run("require 'nn' m = nn.HardTanh(nil, '3')")
    assert lua.show("m.min_val, m.max_val, m.inplace") == "-1 3 false"
    assert "nn.ELU: alpha must be a number" in lua.error("nn.ELU({})")
    assert "nn.Power: pow must be a number" in lua.error("nn.Power()")


@pytest.mark.parametrize("name", ["RReLU", "SoftSign", "Nothing", "utils"])
def test_only_a_layer_that_says_so_has_kernels(lua, name):
    assert "threpl does not have" in lua.error(f"require 'nn' torch.Tensor().THNN.{name}_updateOutput()")
