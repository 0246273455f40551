-- The `cudnn` package. Each layer is a subclass of its nn equivalent, under cudnn's name, since scripts look for layers
-- by name. On an NVIDIA GPU both kinds run cuDNN.

require 'cunn'
local service = require('threpl.call').service('cutorch')

local cudnn = { version = 5110, verbose = false }
rawset(_G, 'cudnn', cudnn)
package.loaded.cudnn = cudnn

local tuning = { benchmark = false, fastest = false }
setmetatable(cudnn, {
   __index = tuning,
   __newindex = function(_, name, value)
      if tuning[name] == nil then return rawset(cudnn, name, value) end
      tuning[name] = value or false
      service.tune_convolutions(tuning.benchmark or tuning.fastest)
   end,
})

require 'cudnn.layers'
require 'cudnn.convert'

for name, class in pairs(require 'nn.support.cudnn_recurrent') do
   cudnn[name] = class
end

-- These look after cuDNN's handles and work space.
for _, name in ipairs { 'reset', 'configureMath', 'setSharedWorkspaceSize', 'adjustSharedWorkspaceSize' } do
   cudnn[name] = function() end
end

return cudnn
