-- Running a case on the host and on the device, and saying where the two differ.

local loader = require 'threpl.loader'

local compare = {}

--- `value`, with `f` of each tensor in the place of that tensor.
function compare.map(value, f)
   if torch.isTensor(value) then return f(value) end
   if torch.type(value) ~= 'table' then return value end
   local result = {}
   for key, entry in pairs(value) do
      result[key] = compare.map(entry, f)
   end
   return result
end

function compare.twinName(name) return (name:gsub('^torch%.', 'torch.Cuda'):gsub('CudaFloat', 'Cuda')) end

local function vector(value)
   if type(value) == 'number' then return torch.DoubleTensor { value } end
   return torch.DoubleTensor((torch.isStorage(value) and value or value:double():clone():storage() or {}):totable())
end

local function gap(expected, got)
   expected, got = vector(expected), vector(got)
   if expected:nElement() ~= got:nElement() then return math.huge end
   local isSame = expected:eq(got):cmax(expected:ne(expected):cmul(got:ne(got)))
   local largest = (expected - got):abs():maskedFill(isSame, 0):max()
   return largest / (1 + expected:abs():maskedFill(expected:ne(expected):cmax(expected:eq(math.huge)), 0):max())
end

local function sizes(x) return table.concat(x:size():totable(), 'x') end

--- The first difference, in words, or nil.
function compare.difference(expected, got, tolerance, what)
   if torch.type(expected) == 'table' and torch.type(got) == 'table' then
      for i = 1, math.max(#expected, #got) do
         local found = compare.difference(expected[i], got[i], tolerance, what .. '[' .. i .. ']')
         if found then return found end
      end
      return nil
   end
   if torch.isTensor(expected) and torch.isTensor(got) then
      if sizes(expected) ~= sizes(got) then return ('%s is %s, not %s'):format(what, sizes(got), sizes(expected)) end
      if expected:dim() == 0 then return nil end
   elseif type(expected) ~= type(got) or not (type(got) == 'number' or torch.isStorage(got)) then
      if expected == got then return nil end
      return string.format('%s is %s, not %s', what, tostring(got), tostring(expected))
   end
   local off = gap(expected, got)
   if off <= tolerance then return nil end
   return string.format('%s is off by %.2g', what, off)
end

--- The values of Lua text, which sees `names` before the globals.
function compare.evaluate(text, names)
   local chunk = loader.loadstring('return ' .. text, '=case') or assert(loader.loadstring(text, '=case'))
   return { setfenv(chunk, setmetatable(names or {}, { __index = _G }))() }
end

--- The lines of a list of cases, each cut at ` | `.
function compare.cases(text)
   local cases = {}
   for line in text:gmatch('[^\n]*%S') do
      local parts = {}
      for part in (line .. ' | '):gmatch('%s*(.-) | ') do
         parts[#parts + 1] = part
      end
      cases[#cases + 1] = parts
   end
   return cases
end

return compare
