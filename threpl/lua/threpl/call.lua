-- Calls into Python. `bridge/values.py` and `bridge/calls.py` are the other half.
--
-- Each argument becomes a kind and a token. The kinds lead through a tree of tables to a *plan*,
-- which Python makes on first use; the plan is called with the tokens, and its reply is decoded.
-- On LuaJIT a plan may come with a *shortcut*, which is tried first.

local rawtype, classOf = type, debug.getmetatable
local host = require 'threpl.host'
local handles = require(jit and 'threpl.handles_ffi' or 'threpl.handles_plain')
local memory = require 'threpl.memory'
local objects = require 'threpl.objects'
local types = require 'threpl.types'

local call = {handles = handles}

local VALUE, TENSOR, NOTHING, FAILED = 0, -1, -3, -4
local MAX_ARGUMENTS = 64
local peers, kinds = objects.peers, types.kinds

local function kindOf(value)
   local kind = rawtype(value)
   if kind == 'number' then
      if value == 0 and 1 / value < 0 then return '-0' end -- lupa would make it the integer 0
   elseif kind == 'cdata' then
      return kinds[handles.classOf(value)] or kind
   elseif kind == 'userdata' then
      return peers[value] and kinds[classOf(value)] or kind
   elseif kind == 'string' and #value < 400 and tonumber(value) then
      return 'numeral'
   end
   return kind
end

local function tokenOf(value)
   local kind = rawtype(value)
   if kind == 'cdata' then return handles.token(value) end
   return kind == 'userdata' and peers[value] or value
end

local function classify(value) return kindOf(value), tokenOf(value) end

call.classify = classify

local function receive(tag, payload)
   if tag == VALUE then return payload end
   if tag == TENSOR then return handles.tensor(payload) end
   return handles.storage(payload)
end

local function finish(first, second, third, tag, payload, ...)
   if tag == nil then return first end
   if tag == NOTHING then return end
   if tag == FAILED then error(payload) end
   local value = payload
   if tag > 0 then
      value = tag == 1 and first or tag == 2 and second or third
      if payload then handles.rebind(value, payload) end
   elseif tag ~= VALUE then
      value = receive(tag, payload)
   end
   if ... == nil then return value end
   return value, finish(first, second, third, ...)
end

local Branching = {}
function Branching.__index(node, kind)
   local child = setmetatable({plan = false, shortcut = false}, Branching)
   node[kind] = child
   return child
end

-- One caller for each number of arguments: loops over varargs would not compile.
local CALLER = [[
   local kindOf, tokenOf, prepare, finish, memory, peers, kinds, classOf, rawtype = ...
   return function(target, tree ARGUMENTS)
      local node, kind = tree
      STEPS
      if not node.plan then prepare(node, target(tree KINDS)) end
      local shortcut = node.shortcut
      if shortcut then
         local result, second = shortcut(VALUES)
         if second then return result, second elseif result then return result end
      end
      if memory.due then memory.collect() end
      return finish(a1, a2, a3, node.plan(TOKENS))
   end]]

-- Without a compiler to inline them, calls to `kindOf` and `tokenOf` would cost as much as the crossing.
local STEP = jit and 'node = node[kindOf(a#)] ' or [[
   local t# = peers[a#]
   kind = t# and kinds[classOf(a#)] or rawtype(a#)
   if not t# then t# = a# end
   if a# == 0 or kind == 'string' then kind = kindOf(a#) end
   node = node[kind] ]]
local TOKEN = jit and ', tokenOf(a#)' or ', t#'

local function prepare(node, plan, shortcut)
   node.plan, node.shortcut = plan, jit and shortcut and require('threpl.fast.routines').bind(shortcut) or false
end

local callers = setmetatable({}, {__index = function(callers, count)
   if count > MAX_ARGUMENTS then error('too many arguments: ' .. count) end
   local function each(template, times)
      local parts = {}
      for i = 1, times or count do parts[i] = template:gsub('#', i) end
      return table.concat(parts)
   end
   local source = CALLER:gsub('%u%u+', {
      ARGUMENTS = each(', a#', math.max(count, 3)), VALUES = each(', a#'):sub(3),
      STEPS = each(STEP), KINDS = each(', kindOf(a#)'), TOKENS = each(TOKEN):sub(3),
   })
   local chunk = loadstring(source, '=[threpl]/threpl/caller')
   callers[count] = chunk(kindOf, tokenOf, prepare, finish, memory, peers, kinds, classOf, rawtype)
   return callers[count]
end})

local function newTree(code)
   return setmetatable({plan = false, shortcut = false, code = code}, Branching)
end

--- Binds an entry of the operation table as `f(code, ...)`. `code` is the element type that it
--- works on when the arguments do not say.
function call.operation(owner, name, style)
   local trees = {}
   local function target(tree, ...) return host.plan_operation(owner, name, style, tree.code, ...) end
   return function(code, ...)
      local tree = trees[code]
      if not tree then
         tree = newTree(code)
         trees[code] = tree
      end
      return callers[select('#', ...)](target, tree, ...)
   end
end

--- The functions of a Python module in `bridge/services`, as a table.
function call.service(module)
   return setmetatable({}, {__index = function(functions, name)
      local tree = newTree(false)
      local function target(_, ...) return host.plan_service(module, name, ...) end
      local function cross(...) return callers[select('#', ...)](target, tree, ...) end
      local shortcuts = jit and module:find('^kernels%.') and require('threpl.fast.layers')[module]
      local shortcut = shortcuts and shortcuts[name]
      functions[name] = not shortcut and cross or function(...)
         local result, second = shortcut(...)
         if result then return result, second end
         return cross(...)
      end
      return functions[name]
   end})
end

--- For Python: `count` entries of a table as numbers, with nil for -0, after the index of a bad one.
local function numbers(source, first, count)
   local chunk, length = {}, math.min(count, #source - first + 1)
   for i = 1, length do
      local entry = rawget(source, first + i - 1)
      local number = (rawtype(entry) == 'number' or rawtype(entry) == 'string') and tonumber(entry)
      if not number then return first + i - 1, false end
      if number ~= 0 or 1 / number > 0 then chunk[i] = number end
   end
   return false, unpack(chunk, 1, length)
end

local function disconnect()
   local function refuse() error('the session has ended') end
   memory.due, memory.collect, host.plan_operation, host.plan_service = true, refuse, refuse, refuse
   memory.sweep, host.adopt = function() end, refuse
   require('threpl.output').redirect(nil, nil)
   if handles.forgetAll then handles.forgetAll() end
end

host.connect {
   disconnect = disconnect,
   classify = classify, receive = receive, numbers = numbers, charge = memory.charge, moved = handles.moved,
   tonumber = function(value) return rawtype(value) == 'string' and tonumber(value) or nil end,
}

return call
