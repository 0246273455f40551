-- nn.GPU(module, device, [outdevice])
-- In Torch7, runs a module on a chosen GPU. Here one device does all the work.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local GPU, parent = torch.class('nn.GPU', 'nn.Container')

function GPU:__init(module, device, outdevice)
   parent.__init(self)
   self.modules[1], self.device = expect.module(self, module), expect.number(self, device, 'the device')
   self.outdevice = outdevice or device
end

nn.Decorator.decorate(GPU)

--- Records another device, and returns the container.
function GPU:setDevice(device)
   self.device = device or self.device
   return self
end

-- In a file, the fields follow a header with the type and the device.
function GPU:write(file)
   file:writeObject { self._type, self.device }
   parent.write(self, file)
end

function GPU:read(file)
   file:readObject()
   parent.read(self, file)
end

function GPU:__tostring__()
   return string.format('%s(%d) @ %s', torch.type(self), self.device, tostring(self.modules[1]))
end
