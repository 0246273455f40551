-- nn.Threshold([threshold], [value], [inplace])
-- x where x > threshold, and elsewhere the value. The defaults are 1e-6 and 0.

local activation = require 'nn.support.activation'
local declarations = require 'nn.support.declarations'
local expect = require 'nn.support.expect'

local Threshold, parent = torch.class('nn.Threshold', 'nn.Module')

function Threshold:__init(...)
   parent.__init(self)
   declarations.store(self, Threshold, ...)
   self:validateParameters()
end

--- Refuses settings under which an in-place layer could not tell, going backward, what it had replaced.
function Threshold:validateParameters()
   -- Layers that began as cudnn.ReLU have neither number.
   self.threshold, self.val, self.inplace = self.threshold or 0, self.val or 0, self.inplace or false
   if self.inplace and self.val > self.threshold then
      expect.fail(self, 'in-place processing requires value (%g) not exceed threshold (%g)', self.val, self.threshold)
   end
end

activation.define(Threshold, {
   settings = 'threshold=1e-6 val=0 inplace',
   forward = 'threshold',
   thnn = true,
   pytorch = 'nn.Threshold',
   arguments = function(self)
      self:validateParameters()
      return self.threshold, self.val, self.inplace
   end,
})
