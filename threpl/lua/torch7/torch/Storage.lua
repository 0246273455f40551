-- The storage classes.

local userdata = require 'threpl.userdata'
local operations = require 'torch.operations'
local types = require 'threpl.types'

operations.define('Storage', function(key) return type(key) == 'string' and key end)

for _, class in ipairs(types.Storage) do
   function class.__len__(storage) return storage:size() end
end

-- Only C code could make a real allocator. Storage constructors accept this one, and ignore it.
local Allocator
Allocator = torch.newmetatable('torch.Allocator', nil, function() return userdata.new(Allocator, true) end)
types.kinds[Allocator] = 'Allocator'
