-- nn.utils: helpers for nested tables of tensors, and for a module's buffers.

local nn = require 'nn'

local utils = {}
nn.utils = utils

local isTensor = torch.isTensor

local function isPlainTable(value) return torch.type(value) == 'table' end

local function refuse(value) error('expecting nested tensors or tables, but got ' .. torch.type(value)) end

--- Gives the name of a tensor type. Raises an error unless the type exists.
function utils.checkType(name)
   local class = type(name) == 'string' and name:find('Tensor$') and torch.getmetatable(name)
   if class then return class.__typename end
   if type(name) == 'string' and name:find('^torch%.C[ul]') then error('<' .. name .. '> is not a tensor type') end
   error("expected a tensor type such as 'torch.FloatTensor', but got " .. tostring(name))
end

local function converted(x, typeName, cache)
   local new = torch.getmetatable(typeName).new
   local result, storage = new(), x:storage()
   if not storage or storage:size() == 0 then return result end
   local key = torch.pointer(storage)
   if not cache[key] then
      -- Also keyed by the tensor, which keeps its storage, and so the key, from being recycled.
      cache[key] = new(storage:size()):copy(x.new(storage)):storage()
   end
   if x:dim() == 0 then return result end
   return result:set(cache[key], x:storageOffset(), x:size(), x:stride())
end

--- Converts every tensor in `value` to a type. Tensors that share a storage still do afterwards, also
--- across calls that are given the same `cache` table.
function utils.recursiveType(value, typeName, cache)
   cache = cache or {}
   if isTensor(value) then
      if value:type() == utils.checkType(typeName) then return value end
      cache[value] = cache[value] or converted(value, typeName, cache)
      return cache[value]
   elseif isPlainTable(value) then
      if cache[value] == typeName then return value end -- tables may form a cycle
      cache[value] = typeName
      for key, entry in pairs(value) do
         value[key] = utils.recursiveType(entry, typeName, cache)
      end
      cache[value] = nil
   elseif type(value) == 'table' and (torch.isTypeOf(value, 'nn.Module') or torch.isTypeOf(value, 'nn.Criterion')) then
      value:type(typeName, cache)
   end
   return value
end

--- Gives `target` the nesting of `source`, and calls `visit(tensor, sourceTensor)` on each pair.
local function mirror(target, source, visit, prune)
   if isTensor(source) then return visit(target, source) end
   if not isPlainTable(source) then refuse(source) end
   if not isPlainTable(target) then target = { target } end
   for key, entry in pairs(source) do
      target[key] = mirror(target[key], entry, visit, prune)
   end
   if prune then
      for key in pairs(target) do
         if source[key] == nil then target[key] = nil end
      end
   end
   return target
end

local function resized(target, source)
   if getmetatable(target) == getmetatable(source) then return target:resizeAs(source) end
   return (isTensor(target) and target or source.new()):resize(source:size())
end

local function copied(target, source) return resized(target, source):copy(source) end

--- Gives `target` the nesting and the sizes of `source`. Returns both.
function utils.recursiveResizeAs(target, source) return mirror(target, source, resized, true), source end

--- Copies each tensor of `source` to its place in `target`, reusing the tensors there. Returns both.
function utils.recursiveCopy(target, source) return mirror(target, source, copied), source end

--- Adds `scale` times each tensor of `source` to its counterpart in `target`. `scale` may be left out.
function utils.recursiveAdd(target, scale, source)
   if source == nil then
      scale, source = 1, scale
   end
   return mirror(target, source, function(sum, term)
      if not isTensor(sum) then refuse(sum) end
      return sum:add(scale or 1, term)
   end),
      source
end

--- Fills every tensor in `target` with a number.
function utils.recursiveFill(target, value)
   return mirror(target, target, function(x) return x:fill(value) end)
end

--- A view of `x` with a new dimension of size 1 at `dim`, by default the first. `view` may be left out.
function utils.addSingletonDimension(view, x, dim)
   if dim == nil and not isTensor(x) then
      view, x, dim = nil, view, x
   end
   if not isTensor(x) then error('input tensor expected, got ' .. torch.type(x)) end
   if view ~= nil and not isTensor(view) then error('output tensor expected, got ' .. torch.type(view)) end
   dim = dim or 1
   if dim < 1 or dim > x:dim() + 1 then
      error(string.format('invalid dimension: %d. Tensor is of %d dimensions.', dim, x:dim()))
   end
   local sizes, strides = x:size():totable(), x:stride():totable()
   table.insert(sizes, dim, 1)
   table.insert(strides, dim, 1)
   return (view or x.new()):set(x:storage(), x:storageOffset(), torch.LongStorage(sizes), torch.LongStorage(strides))
end

--- Makes `view` show `x` at the given sizes. If `x` is not contiguous, it shows a copy.
function utils.contiguousView(view, x, ...) return (view or x.new()):view(x:contiguous(), ...) end

--- Empties the named fields of a module. The names may also come in one table.
function utils.clear(module, ...)
   for _, name in ipairs(isPlainTable((...)) and ... or { ... }) do
      local value = module[name]
      if isTensor(value) then
         value:set()
      elseif value then
         module[name] = isPlainTable(value) and {} or nil
      end
   end
   return module
end

--- Like `clear`, for fields whose tensors may belong to someone else: they are let go, not emptied.
function utils.release(module, ...)
   for _, name in ipairs { ... } do
      if isTensor(module[name]) then
         module[name] = module[name].new()
      else
         utils.clear(module, name)
      end
   end
   return module
end

return utils
