-- Tensors of no dimensions, with no storage.

local draft = require 'threpl.fast.geometry.draft'
local NONE = require('threpl.records').NONE

local empty = {}

function empty.new(code)
   return function() return draft.empty(nil, NONE, code) end
end

function empty.set(code)
   return function(x) return draft.empty(x, NONE, code) end
end

return empty
