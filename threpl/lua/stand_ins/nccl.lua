-- The `nccl` package: sums and copies among the tensors of several GPUs, which here are on one.

require 'cutorch'

local nccl = {}
rawset(_G, 'nccl', nccl)

local function sum(inputs)
   local total = inputs[1]:clone()
   for i = 2, #inputs do
      total:add(inputs[i])
   end
   return total
end

local function handOut(source, outputs)
   for _, output in ipairs(outputs) do
      output:copy(source)
   end
end

--- Puts the sum of the inputs in each output. The outputs default to the inputs.
function nccl.allReduce(inputs, outputs) handOut(sum(inputs), outputs or inputs) end

--- Puts the sum of the inputs in the output numbered `root`, by default the first.
function nccl.reduce(inputs, outputs, _, root) (outputs or inputs)[root or 1]:copy(sum(inputs)) end

--- Copies the tensor numbered `root`, by default the first, to the others.
function nccl.bcast(inputs, _, root) handOut(inputs[root or 1], inputs) end

--- Puts all the inputs, one after another, in each output.
function nccl.allGather(inputs, outputs) handOut(torch.cat(inputs, 1), outputs) end

return nccl
