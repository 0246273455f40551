#!/usr/bin/env python3
"""Times a ResNet's training step through threpl.LuaModule and in Lua, by turns."""

import argparse
import statistics
import time
from collections.abc import Callable

import torch

import threpl

_LIMIT = 1.15
# The ResNet for CIFAR-10 with 6n + 2 layers, and a step of SGD with momentum.
_LUA = """
require 'nn' require 'optim'
local blocks, pictures, classes, device = ...
local function unit(inputs, outputs, size, stride)
   local pad = (size - 1) / 2
   return nn.Sequential():add(nn.SpatialConvolution(inputs, outputs, size, size, stride, stride, pad, pad):noBias())
      :add(nn.SpatialBatchNormalization(outputs))
end
local model, planes = nn.Sequential():add(unit(3, 16, 3, 1)):add(nn.ReLU(true)), 16
for _, width in ipairs { 16, 32, 64 } do
   for _ = 1, blocks do
      local stride = width / planes
      local branch = unit(planes, width, 3, stride):add(nn.ReLU(true)):add(unit(width, width, 3, 1))
      local shortcut = stride > 1 and unit(planes, width, 1, stride) or nn.Identity()
      model:add(nn.ConcatTable():add(branch):add(shortcut)):add(nn.CAddTable(true)):add(nn.ReLU(true))
      planes = width
   end
end
model:add(nn.SpatialAveragePooling(8, 8)):add(nn.View(-1, 64)):add(nn.Linear(64, 10)):float()
local criterion = nn.CrossEntropyCriterion():float()
if device then
   require 'cunn'
   model, criterion, pictures, classes = model:cuda(), criterion:cuda(), pictures:cuda(), classes:cudaLong()
end
local twin, twinCriterion = model:clone(), criterion:clone()
local config = { learningRate = 0.01, momentum = 0.9, dampening = 0 }
local weights, gradients = model:getParameters()
local function evaluate()
   gradients:zero()
   local loss = criterion:forward(model:forward(pictures), classes)
   model:backward(pictures, criterion:backward(model.output, classes))
   return loss, gradients
end
return twin, twinCriterion, function() return select(2, optim.sgd(evaluate, weights, config))[1] end
"""


def steps(depth: int, batch: int, device: str | None) -> tuple[Callable[[], float], Callable[[], float]]:
    """In Lua and through LuaModule, from the same weights. Each gives its loss."""
    pictures, classes = torch.randn(batch, 3, 32, 32), torch.randint(1, 11, (batch,))
    model, criterion, in_lua = threpl.Session().run(_LUA, (depth - 2) // 6, pictures, classes, device)
    net, judge = threpl.LuaModule(model), threpl.LuaModule(criterion)
    pictures, classes = pictures.to(device or "cpu"), classes.to(device or "cpu")
    optimiser = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9)

    def through_pytorch() -> float:
        optimiser.zero_grad()
        loss = judge(net(pictures), classes)
        loss.backward()
        optimiser.step()
        return loss.item()

    return in_lua, through_pytorch


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=20)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--gpu", action="store_const", const="cuda", help="on CUDA, by the wall clock")
    options = parser.parse_args()
    clock = time.perf_counter if options.gpu else time.process_time

    def timed(step: Callable[[], float]) -> tuple[float, float]:
        start, loss = clock(), step()
        if options.gpu:
            torch.cuda.synchronize()
        return clock() - start, loss

    in_lua, through_pytorch = steps(options.depth, options.batch, options.gpu)
    rounds = [(timed(in_lua), timed(through_pytorch)) for _ in range(3 + options.rounds)]
    print(f"ResNet-{options.depth}, batches of {options.batch}")
    for i, name in enumerate(("Lua", "LuaModule")):
        seconds = statistics.median(both[i][0] for both in rounds[3:])
        print(f"{name:10} {1000 * seconds:8.1f} ms a step, third loss {rounds[2][i][1]:.4f}")
    ratio = statistics.median(theirs / own for (own, _), (theirs, _) in rounds[3:])
    print(f"Ratio {ratio:.2f}, which should be at most {_LIMIT}")
    return int(ratio > _LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
