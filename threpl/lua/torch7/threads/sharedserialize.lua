-- Passes tensors, storages and tds containers without copying them. What `save` gives can be loaded once.

local locks = require('threpl.sharing').service('locks')
local messages = require 'threads.messages'

local NAME = 'threads.sharedserialize'

local sharedserialize = {}

function sharedserialize.save(value)
   return torch.CharStorage():string(string.format('%d', locks.register(messages.pack(NAME, value))))
end

function sharedserialize.load(storage)
   local number = tonumber(storage:string())
   local message = locks.retain(number, 'Message')
   locks.release(number)
   locks.release(number)
   return messages.unpack(NAME, message)
end

return sharedserialize
