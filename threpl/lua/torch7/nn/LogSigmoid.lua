-- nn.LogSigmoid()
-- log(1 / (1 + exp(-x))) of each element.

local activation = require 'nn.support.activation'

local LogSigmoid = torch.class('nn.LogSigmoid', 'nn.Module')

activation.define(LogSigmoid, { forward = 'log_sigmoid', thnn = true, pytorch = 'nn.LogSigmoid' })
