-- Functions in `.t7` files: their code, and their upvalues.
--
-- A function that is untrusted, or is another Lua build's bytecode, is *kept*: it is never compiled, and a stand-in
-- holds its code and upvalues for when it is saved again. Calling it is an error, unless the function is empty.

local references = require 'torch.references'

local closures = {}

local UNTRUSTED = 'this function came from %s, which is not known to be yours, so it was not run. If you trust that '
   .. 'file, start threpl with --trust-files or set THREPL_TRUST_FILES=1'
local FOREIGN = 'this function came from %s as the bytecode of another Lua build, and cannot run here. Assign a new '
   .. 'function in its place, or nil to use the method of its class'

-- A weak table of records would keep for ever those that lead back to their stand-in, so each is an upvalue instead.
local standIns = setmetatable({}, { __mode = 'k' })

local function recordOf(f) return standIns[f] and select(2, debug.getupvalue(f, 1)) end

--- The code of a kept function, or false.
function closures.keptCode(f) return standIns[f] and recordOf(f).code or false end

function closures.isWritable(f) return pcall(string.dump, f) or references.callOf(f) ~= nil end

local function numbered(ids, cell)
   if cell and not ids[cell] then
      ids.count = (ids.count or 0) + 1
      ids[cell] = ids.count
   end
   return cell and ids[cell]
end

--- The code to save, the list of upvalues, their names, and the origin if it is untrusted. `ids` numbers the
--- upvalues that closures share.
function closures.dump(f, ids)
   local kept, upvalues, names = recordOf(f), {}, {}
   local call = not kept and references.callOf(f)
   if call then return call, upvalues, '', nil end
   for i = 1, kept and #kept.upvalues or debug.getinfo(f, 'u').nups do
      local name, value, cell
      if kept then
         name, value, cell = kept.upvalues[i].name, kept.upvalues[i].value, kept.upvalues[i].cell
      else
         name, value = debug.getupvalue(f, i)
         cell = debug.upvalueid(f, i)
      end
      upvalues[i] = { name = name, id = numbered(ids, cell), value = value }
      names[i] = type(name) == 'string' and name:match('^%S+$') or '?'
   end
   return kept and kept.code or string.dump(f), upvalues, table.concat(names, ' '), kept and kept.origin
end

--- Whether code is bytecode whose header differs from this Lua's.
local function isForeign(code)
   local own = string.dump(function() end)
   if code:byte(1) ~= 27 then return false end
   if not jit then return code:sub(1, 12) ~= own:sub(1, 12) end
   return code:sub(1, 4) ~= own:sub(1, 4) or bit.band(bit.bxor(code:byte(5) or 0, own:byte(5)), 9) ~= 0 -- order, GC64
end

local function keep(code, origin, problem)
   local record = { code = code, origin = origin, problem = problem, upvalues = {} }
   local function standIn()
      if record.problem then error(record.problem) end
   end
   standIns[standIn] = true
   return standIn
end

--- Gives the two functions that read the functions of one file.
function closures.reader(fileName)
   local owners, cells, awaited = {}, {}, {}

   local function load(code, origin, isEmpty)
      local known = references.functionOf(code, not origin)
      if known then return known end
      local f = not origin and not isForeign(code) and loadstring(code)
      if f then
         setfenv(f, _G)
      else
         local problem = origin and not isForeign(code) and UNTRUSTED or FOREIGN
         f = keep(code, origin, not isEmpty and problem:format(origin or fileName))
      end
      awaited[f] = true
      return f
   end

   --- `named` tells today's entries of name, id and value from the plain values of older files.
   local function restore(f, upvalues, named)
      if not awaited[f] then return end -- a function that was found by name has upvalues of its own
      awaited[f] = nil
      local kept = recordOf(f)
      for i = 1, math.min(kept and 255 or debug.getinfo(f, 'u').nups, table.maxn(upvalues)) do
         local entry = not named and { value = upvalues[i] } or type(upvalues[i]) == 'table' and upvalues[i] or {}
         local id = type(entry.id) == 'number' and entry.id == entry.id and entry.id
         if kept then
            if id then cells[id] = cells[id] or {} end
            kept.upvalues[i] = { name = entry.name, value = entry.value, cell = cells[id] }
         else
            debug.setupvalue(f, i, entry.value)
            if owners[id] then
               debug.upvaluejoin(f, i, owners[id].f, owners[id].index)
            elseif id then
               owners[id] = { f = f, index = i }
            end
         end
      end
   end

   return load, restore
end

return closures
