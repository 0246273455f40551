-- nn.Profile(module, [interval = 100], [name])
-- Prints how long a module took, after every `interval` forward or backward passes.

local planes = require 'nn.support.planes'

local Profile, parent = torch.class('nn.Profile', 'nn.Decorator')

-- The layer's timer is in its files, as an object with no contents. It loads as a new timer.
local Timer = torch.getmetatable('torch.Timer')
Timer.__factory, Timer.write = Timer.new, function() end
Timer.read = Timer.write

function Profile:__init(module, interval, name)
   parent.__init(self, module)
   self.print_interval = planes.whole(self, interval or 100, 'the interval', 1)
   self.module, self.name, self.timer = module, name or torch.type(module), torch.Timer()
   self.numFwds, self.summedFwdTime, self.numBwds, self.summedBwdTime = 0, 0, 0, 0
end

local function timed(method, direction, count, total)
   Profile[method] = function(self, ...)
      self.timer:reset()
      local result = parent[method](self, ...)
      self[count], self[total] = self[count] + 1, self[total] + self.timer:time().real
      if self[count] >= self.print_interval then
         print(string.format('%s took %.3f seconds for %d %s passes', self.name, self[total], self[count], direction))
         self[count], self[total] = 0, 0
      end
      return result
   end
end

timed('updateOutput', 'forward', 'numFwds', 'summedFwdTime')
timed('updateGradInput', 'backward', 'numBwds', 'summedBwdTime')
