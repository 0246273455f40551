"""Trains a Torch7 model in several processes, or on several machines, each with a share of every batch.

    torchrun --nproc-per-node 2 examples/distributed.py trained.t7

Started with plain `python`, it takes whole batches, and reaches the same weights.
"""

import os
import sys

import torch
import torch.distributed as dist

import threpl

is_distributed = "RANK" in os.environ
if is_distributed:
    dist.init_process_group("gloo")  # on GPUs: "nccl", and move the model and the data to f"cuda:{LOCAL_RANK}"
rank, processes = (dist.get_rank(), dist.get_world_size()) if is_distributed else (0, 1)

lua = threpl.Session()
lua.require("nn")
lua["torch"].manualSeed(1 + rank)  # so that each process would draw its own dropout masks
# For a model of your own: lua["torch"].load("model.t7")
model = lua.eval("nn.Sequential():add(nn.Linear(2, 16)):add(nn.Tanh()):add(nn.Linear(16, 2)):add(nn.LogSoftMax())")

net, criterion = threpl.LuaModule(model).train(), threpl.LuaModule(lua.eval("nn.ClassNLLCriterion()"))
if is_distributed:
    net = torch.nn.parallel.DistributedDataParallel(net)  # which gives every process the weights of the first
optimiser = torch.optim.SGD(net.parameters(), lr=0.3, momentum=0.9)

data = torch.Generator().manual_seed(1)
for _ in range(60):
    points = torch.randn(64, 2, generator=data)[rank::processes]
    classes = 1 + (points.prod(1) > 0).long()  # Lua counts from 1
    optimiser.zero_grad()
    loss = criterion(net(points), classes)
    loss.backward()
    optimiser.step()

if rank == 0:
    print(f"loss {loss.item():.3f}")
    if sys.argv[1:]:
        lua["torch"].save(sys.argv[1], model.clearState())  # Lua's own weights were trained
if is_distributed:
    dist.destroy_process_group()
