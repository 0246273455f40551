-- What the packages that draw have in common. `bridge/services/runtime/pictures.py` is the other half.

local call = require 'threpl.call'
local output = require 'threpl.output'

local pictures = { service = call.service('pictures'), gnuplot = call.service('gnuplot') }

output.watch(pictures.service.text_watcher())

local Handle = { __tostring = function() return 'window' end }
local windows = setmetatable({}, { __mode = 'k' })

--- A table that stands for a window. It is empty, so that `torch.save` can write whatever holds it.
function pictures.newHandle() return setmetatable({}, Handle) end

--- The window that any value stands for. In a notebook, one that `stays` is updated even from later cells.
function pictures.window(handle, stays)
   windows[handle] = windows[handle] or pictures.service.window(stays)
   return windows[handle]
end

return pictures
