-- Layers such as research code defines, each with its own way of keeping state.

require 'nngraph'

function _G.chain(...)
   local net = nn.Sequential()
   for _, layer in ipairs { ... } do
      net:add(layer)
   end
   return net
end

-- Its weight has a name of its own.
local Scaled = torch.class('nn.Scaled', 'nn.Module')

function Scaled:__init(size)
   nn.Module.__init(self)
   self.gain, self.gradGain = torch.randn(size), torch.zeros(size)
end

function Scaled:parameters() return { self.gain }, { self.gradGain } end

local function spread(self, x) return x:dim() == 1 and self.gain or self.gain:view(1, -1):expandAs(x) end

function Scaled:updateOutput(x) return self.output:cmul(x, spread(self, x)) end

function Scaled:updateGradInput(x, gradOutput) return self.gradInput:cmul(gradOutput, spread(self, x)) end

function Scaled:accGradParameters(x, gradOutput, scale)
   self.gradGain:add(scale, torch.cmul(x, gradOutput):view(-1, self.gain:size(1)):sum(1))
end

-- It keeps a drawn number, and a drawn tensor in a table.
local Masked = torch.class('nn.Masked', 'nn.Module')

function Masked:updateOutput(x)
   self.drawn = self.drawn or { mask = x.new() }
   self.factor = torch.uniform()
   return self.output:cmul(x, self.drawn.mask:resizeAs(x):uniform()):mul(self.factor)
end

function Masked:updateGradInput(_, gradOutput) return self.gradInput:cmul(gradOutput, self.drawn.mask):mul(self.factor) end

--- A layer whose state lies in an upvalue.
function _G.closing()
   local layer, mask = nn.Module(), nil
   function layer:updateOutput(x)
      mask = x:clone():uniform()
      return self.output:cmul(x, mask)
   end
   function layer:updateGradInput(_, gradOutput) return self.gradInput:cmul(gradOutput, mask) end
   return layer
end

-- h = tanh(W (x + h) + b), one time step for each forward. Each backward takes the last step back.
local Stepping = torch.class('nn.Stepping', 'nn.Module')

function Stepping:__init(size)
   nn.Module.__init(self)
   self.cell, self.cells, self.depth = _G.chain(nn.Linear(size, size), nn.Tanh()), {}, 0
end

function Stepping:parameters() return self.cell:parameters() end

function Stepping:forget()
   self.depth, self.later = 0, nil
end

local function fed(self, x) return self.depth > 1 and x + self.cells[self.depth - 1].output or x end

function Stepping:updateOutput(x)
   self.depth = self.depth + 1
   self.cells[self.depth] = self.cells[self.depth] or self.cell:clone('weight', 'bias', 'gradWeight', 'gradBias')
   self.output = self.cells[self.depth]:forward(fed(self, x))
   return self.output
end

function Stepping:backward(x, gradOutput)
   self.gradInput = self.cells[self.depth]:backward(fed(self, x), self.later and gradOutput + self.later or gradOutput)
   self.depth = self.depth - 1
   self.later = self.depth > 0 and self.gradInput or nil
   return self.gradInput
end
