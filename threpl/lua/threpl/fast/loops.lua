-- Loops over the elements of small tensors, generated from a formula.
--
-- Each is compiled from source of its own, so that its traces see one type and one formula. They
-- go element by element, as C does, which makes overlapping operands come out right.

local ffi = require 'ffi'
local allocation = require 'threpl.fast.allocation'
local base = require 'threpl.fast.base'
local records = require 'threpl.records'
local types = require 'threpl.types'

local loops = {}

local bySlot = records.bySlot

--- Up to this many elements, a plain loop beats the trip to NumPy. Branches and libm calls cost more.
loops.LIMIT = 1024
local COSTLY_LIMIT = 128
--- NumPy's `exp` of doubles is libm's on most processors, so a loop that also saves further passes wins for longer.
local FUSED_LIMIT = 16384

ffi.cdef [[
   double threpl_log1p(double) asm("log1p");
   double threpl_trunc(double) asm("trunc");
   double threpl_round(double) asm("round");
]]
local single = ffi.new('float[1]')

--- A number as a Float holds it.
function loops.round(value)
   single[0] = value
   return single[0]
end

--- How many elements of x lie at a constant step from each other before the step changes.
local function rowLength(x)
   if x._gaps == 0 then return x._count end
   return x._rank == 2 and x._n2 or x._rank == 3 and x._n3 or x._count
end

--- x as rows of `columns` elements: its data, first cell, step between rows and step within one; or nil.
local function walk(x, columns)
   local record = bySlot[x._slot]
   if x._extent > record.size then return nil end
   if x._gaps == 0 then return record.data, x._offset, columns, 1 end
   if x._rank == 1 then return record.data, x._offset, columns * x._s1, x._s1 end
   if x._rank == 2 and x._n2 == columns then return record.data, x._offset, x._s1, x._s2 end
   if x._rank == 3 and x._n2 == 1 and x._n3 == columns then return record.data, x._offset, x._s1, x._s3 end
end
loops.rowLength, loops.walk = rowLength, walk

local scope = {
   math = math, rawequal = rawequal, rowLength = rowLength, walk = walk, round = loops.round,
   new = allocation.new, resize = allocation.resize, sameShape = base.sameShape, fits = base.fits,
   float = base.float, double = base.double, integer = base.integer,
   raw = function(data, cell) return data[cell] end, -- only for integers
   log1p = function(x) return ffi.C.threpl_log1p(x) end,
   trunc = function(x) return ffi.C.threpl_trunc(x) end,
   nearest = function(x) return ffi.C.threpl_round(x) end,
}

--- Runs a template, with each `$name` filled in, and gives what it returns.
function loops.compile(template, parts, ...)
   return setfenv(assert(loadstring(template:gsub('%$(%a+)', parts), '=[threpl]/threpl/loop')), scope)(...)
end

--- A formula for one type: only Float rounds its intermediate values.
function loops.inType(formula, code)
   return code == types.FLOAT and formula or (formula:gsub('round%(', '('))
end

--- A formula that is 0 unless the element `v` is not finite, or is a Long whose sums a Lua number may not hold.
function loops.risk(code)
   return code >= types.FLOAT and 'v * 0' or code == types.LONG and 'math.floor(math.abs(v) / 2 ^ 40)' or '0'
end

local function each(names, template)
   local parts = {}
   for i, name in ipairs(names) do parts[i] = template:gsub('@', name) end
   return table.concat(parts)
end

local MAP = [[
   return function(res, count $operands)
      local columns = math.min(rowLength(res) $lengths)
      local res_, res_at, res_down, res_step = walk(res, columns)
      if not res_ then return nil end
      $walks
      local left = count
      while true do
         for i = 0, columns - 1 do
            $loads
            res_[res_at + i * res_step] = $formula
         end
         left = left - columns
         if left <= 0 then return res end
         res_at = res_at + res_down $advances
      end
   end]]

--- `f(res, count, tensors..., numbers...)`, which fills `res` and returns it; or gives nil.
--- `reader` names the function that reads the operands' elements.
function loops.map(formula, tensors, numbers, reader)
   return loops.compile(MAP, {
      operands = each(tensors, ', @_tensor') .. each(numbers, ', @'),
      lengths = each(tensors, ', rowLength(@_tensor)'),
      walks = each(tensors, 'local @_, @_at, @_down, @_step = walk(@_tensor, columns) if not @_ then return nil end '),
      loads = each(tensors, 'local @ = ' .. (reader or '') .. '(@_, @_at + i * @_step) '),
      advances = each(tensors, '; @_at = @_at + @_down'),
      formula = formula,
   })
end

local ELEMENTWISE = [[
   local map = ...
   return function($parameters)
      local count = $first._count
      if count < 1 or count > $limit $unequal then return nil end
      $roundings
      if res then
         if (false $aliased) and not sameShape(res, $first) then return nil end
         res = resize(res, $first._rank, $first._n1, $first._n2, $first._n3, $first._n4)
      else
         res = new($code, $first._rank, $first._n1, $first._n2, $first._n3, $first._n4)
      end
      return res and map(res, count $operands)
   end]]

--- The shortcut for a form whose parameters are a result and operands, or else only numbers.
function loops.elementwise(formula, code, parameters)
   -- Integers are computed in 64 bits, which wrap as C's do, and have no division and no functions.
   local isInteger = code < types.FLOAT
   if isInteger and formula:gsub('round%(', ''):gsub('%w%(', '/'):find('[/^]') then return nil end
   local names, tensors, numbers, resultCode = {}, {}, {}, code
   for i, parameter in ipairs(parameters) do
      names[i] = parameter.role == 'result' and 'res' or parameter.name
      if parameter.role == 'result' then
         resultCode = types.codes['torch.' .. parameter.label]
      else
         table.insert(parameter.label == 'number' and numbers or tensors, parameter.name)
      end
   end
   local isFloat = code == types.FLOAT
   local isCostly = formula:find(' and ') or formula:gsub('round%(', ''):gsub('math%.[as][bq]%a+', ''):find('%w%(')
   local isFused = not isFloat and formula:find('round%(math%.exp')
   formula = loops.inType(formula, code)
   local others = {unpack(tensors, 2)}
   local parts = {
      parameters = table.concat(names, ', '), formula = formula, first = tensors[1], code = resultCode,
      limit = isFused and FUSED_LIMIT or isCostly and COSTLY_LIMIT or loops.LIMIT,
      unequal = each(others, ' or @._count ~= count'),
      -- Resizing such a result would change the operand too.
      aliased = each(others, ' or rawequal(res, @)'),
      roundings = each(numbers, isFloat and '@ = round(@) '
         or isInteger and 'if not fits(@, ' .. code .. ') then return nil end @ = 0LL + @ ' or ''),
      operands = each(tensors, ', @') .. each(numbers, ', @'),
      finish = isFloat and 'round' or '',
   }
   if not tensors[1] then
      if isInteger then return nil end
      return loops.compile('return function($parameters) $roundings return $finish($formula) end', parts)
   end
   local reader = isInteger and '0LL + raw' or base.reader(code)
   return loops.compile(ELEMENTWISE, parts, loops.map(formula, tensors, numbers, reader))
end

return loops
