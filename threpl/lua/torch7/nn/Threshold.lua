-- nn.Threshold([threshold], [value], [inplace])
-- x where x > threshold, and elsewhere the value. The defaults are 1e-6 and 0.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local Threshold, parent = torch.class('nn.Threshold', 'nn.Module')

function Threshold:__init(threshold, value, inplace)
   parent.__init(self)
   self.threshold = expect.number(self, threshold or 1e-6, 'the threshold')
   self.val = expect.number(self, value or 0, 'the value')
   self.inplace = expect.flag(self, inplace, 'the in-place flag')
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
   forward = 'threshold',
   inplace = true,
   settings = function(self)
      self:validateParameters()
      return self.threshold, self.val, self.inplace
   end,
})
