-- nn.MapTable([module], [shared])
-- Applies one module to each entry of a table, through clones that share its parameters unless shared is false.

local branches = require 'nn.support.parallel_containers'
local expect = require 'nn.support.expect'

local MapTable, parent = torch.class('nn.MapTable', 'nn.Container')

local SHARED = { 'weight', 'bias', 'gradWeight', 'gradBias' }

function MapTable:__init(module, shared)
   parent.__init(self)
   self.output, self.gradInput, self.shared, self.sharedparams = {}, {}, shared ~= false, { unpack(SHARED) }
   if module then self:add(module) end
end

--- Sets the one module, and returns the container.
function MapTable:add(module)
   if self.module then expect.fail(self, 'Single module required') end
   self.module, self.modules[1] = expect.module(self, module), module
   return self
end

local function extend(self, count)
   self.modules[1] = self.module or expect.fail(self, 'it has no module yet')
   for i = #self.modules + 1, count do
      self.modules[i] = self.module:clone(unpack(self.shared and (self.sharedparams or SHARED) or {}))
   end
   return count
end

--- Makes or drops clones, so that there are `count` modules.
function MapTable:resize(count)
   for i = #self.modules, extend(self, count) + 1, -1 do
      self.modules[i] = nil
   end
end

branches.define(MapTable, {
   count = function(self, input) return extend(self, #expect.list(self, input)) end,
   feed = branches.ownEntry,
   join = function(self, outputs) self.output = outputs end,
   divide = branches.listed,
   prepare = function(self) self.gradInput = {} end,
   take = branches.listGradient,
})

for _, method in ipairs { 'zeroGradParameters', 'updateParameters' } do
   MapTable[method] = function(self, ...)
      if not self.shared then return parent[method](self, ...) end
      if self.module then self.module[method](self.module, ...) end
   end
end

function MapTable:replace(substitute)
   local replacement = parent.replace(self, substitute)
   self.module = self.modules[1]
   return replacement
end

function MapTable:clearState()
   -- Clones that do not share have parameters of their own, which must not be lost.
   if self.module and self.shared then self:resize(1) end
   return parent.clearState(self)
end

function MapTable:__tostring__()
   if not self.module then return torch.type(self) .. ' { }' end
   return torch.type(self) .. ' {\n  ' .. tostring(self.module):gsub('\n', '\n        ') .. '\n}'
end
