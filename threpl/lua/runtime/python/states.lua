-- A copy of all that a module keeps between `forward` and `backward`, and the means to put it back for a while.
--
-- It serves any class, so it cannot know which fields matter. It takes every table that can be reached, also through
-- the upvalues of functions in fields. The tables stay the same objects, and only their contents are exchanged.

local torch = require 'torch'

local states = {}

local function isPackage(value, packages) return packages[value] or rawget(value, '__typename') ~= nil end

local function isUsers(f)
   local about = debug.getinfo(f, 'S')
   return about.what == 'Lua' and not about.source:find('^=%[threpl%]')
end

--- The state of `root`. Tensors on the same storages as those in the list `lasting` are not copied.
function states.capture(root, lasting)
   local state, copies, storages, packages, cells = { tables = {}, upvalues = {} }, {}, {}, {}, {}
   local waiting, seen = { root }, { [root] = true }
   for _, loaded in next, package.loaded do
      packages[loaded] = true
   end
   for _, x in ipairs(lasting) do
      if x:storage() then storages[torch.pointer(x:storage())] = false end
   end

   local function storageLike(storage)
      local key = torch.pointer(storage)
      if type(storages[key]) == 'nil' then storages[key] = storage.new(storage:size()):copy(storage) end
      return storages[key]
   end

   local function tensorLike(x)
      if x:dim() == 0 then return x.new() end
      local storage = storageLike(x:storage())
      return storage and x.new(storage, x:storageOffset(), x:size(), x:stride()) or x
   end

   local function copy(value)
      local kind = type(value)
      if kind == 'userdata' then
         copies[value] = copies[value]
            or torch.isTensor(value) and tensorLike(value)
            or torch.isStorage(value) and storageLike(value)
            or value
         return copies[value]
      end
      if (kind == 'table' or kind == 'function') and not seen[value] then
         seen[value] = true
         if kind == 'function' and isUsers(value) or kind == 'table' and not isPackage(value, packages) then
            waiting[#waiting + 1] = value
         end
      end
      return value
   end

   for _, holder in ipairs(waiting) do -- grows on the way
      if type(holder) == 'table' then
         local fields = {}
         for key, value in next, holder do
            fields[key] = copy(value)
         end
         state.tables[holder] = fields
      else
         for i = 1, debug.getinfo(holder, 'u').nups do
            local cell = debug.upvalueid(holder, i)
            if not cells[cell] then
               cells[cell] = true
               table.insert(
                  state.upvalues,
                  { f = holder, index = i, value = copy(select(2, debug.getupvalue(holder, i))) }
               )
            end
         end
      end
   end
   return state
end

--- Trades what the tables hold now for what the state holds. Doing it twice changes nothing.
function states.exchange(state)
   for holder, fields in next, state.tables do
      local present = {}
      for key, value in next, holder do
         present[key] = value
         if type(fields[key]) == 'nil' then rawset(holder, key, nil) end
      end
      for key, value in next, fields do
         rawset(holder, key, value)
      end
      state.tables[holder] = present
   end
   for _, upvalue in ipairs(state.upvalues) do
      local _, present = debug.getupvalue(upvalue.f, upvalue.index)
      debug.setupvalue(upvalue.f, upvalue.index, upvalue.value)
      upvalue.value = present
   end
end

return states
