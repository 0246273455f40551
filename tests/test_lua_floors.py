"""The check on the direction of Lua's requires."""

import lua_floors
import pytest

pytestmark = pytest.mark.python


def faults_of(root, path, source):
    (root / path).parent.mkdir(parents=True)
    (root / path).write_text(source)
    return list(lua_floors.faults(root))


@pytest.mark.parametrize(
    "call",
    [
        "require 'nn'",
        'require("nn.support.expect").tensor(x)',
        "_G.require('nn.' .. name)",
        "pcall(require, 'nn')",
        "require(jit and 'threpl.call' or 'nn')",
        "require [[nn]]",
    ],
)
def test_a_require_that_points_up_is_found(tmp_path, call):
    found = faults_of(tmp_path, "torch7/torch/x.lua", f"local paths = require 'paths'\n{call}")
    assert found == ["torch7/torch/x.lua:2: torch requires nn, which is not below it"]


def test_comments_strings_and_outside_modules_are_no_requires(tmp_path):
    source = """-- require 'nn'\nprint("require 'nn' first", require 'ffi', require('torch.File'), 'nn')"""
    assert faults_of(tmp_path, "torch7/torch/x.lua", source) == []


def test_a_new_package_needs_a_floor(tmp_path):
    assert faults_of(tmp_path, "stand_ins/robust.lua", "") == ["stand_ins/robust.lua: robust has no floor"]
