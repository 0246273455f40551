-- Elementwise routines, for any type, rank and stride. Each runs a program from `bridge/shortcuts/tracing.py`,
-- which calls the same loops as the core's kernel.

local base = require 'threpl.fast.base'
local layout = require 'threpl.fast.layout'
local native = require 'threpl.fast.native'
local types = require 'threpl.types'

local maps = {}

local scope = { base = base, layout = layout, shares = base.shares, floor = math.floor, min = math.min, N = layout.N }
for name in ('loop2 loop3 loop4 mover converter cells as blocks spacing BLOCK'):gmatch('%S+') do
   scope[name] = native[name]
end

-- Parameter i is `vi`. A tensor's elements start at `pi`, and are `si` bytes apart.
local MAP = [[
   $functions
   local function run(n, count, rank $lanes $numbers) $body end
   local function walk(count, rank $starts $numbers)
      local length, rows, current = N[1], N[2], 0
      local pieces = floor((length - 1) / BLOCK) + 1
      $locals
      for turn = 0, count / length * pieces - 1 do
         local line = floor(turn / pieces)
         local plane, done = floor(line / rows), (turn - line * pieces) * BLOCK
         if plane ~= current then current = plane $advance end
         run(min(BLOCK, length - done), count, rank $strided $numbers)
      end
   end
   return function($parameters)
      local count, rank = $first._count, $first._rank
      if not (true $counts) then return nil end
      $prepare
      if count > $limit then return nil end
      $convert
      if $refused then return nil end
      if $resizes and not (v1 and base.sameShape(v1, $first)) then
         v1 = not (false $shares) and base.resize(v1, $code, false, base.shape($first))
         if not v1 then return nil end
      end
      $locate
      local length = $length
      if $gaps ~= 0 then
         if $isByRows or not layout.plan($four) then return nil end
         walk(count, rank $starts $numbers)
      elseif length == count and count <= BLOCK then
         run(count, count, rank $dense $numbers)
      elseif $isByRows and length > BLOCK then
         return nil
      else
         layout.rows(length, count / length)
         walk(count, rank $starts $numbers)
      end
      return v1
   end]]

--- Joins a template for each of some parameters, in which # is its place, @ its rank in the list, and W its width.
local function each(parameters, template)
   local parts = {}
   for i, p in ipairs(parameters) do
      parts[i] = template:gsub('[#@W]', { ['#'] = p.place, ['@'] = i, W = types.widths[p.code] })
   end
   return table.concat(parts, ' ')
end

local function describe(code, request)
   local tensors, numbers, elements, program = {}, {}, {}, request.program
   for place, p in ipairs(request.parameters) do
      p.place = place
      if p.code or p.kind ~= 'nil' then table.insert(p.code and tensors or numbers, p) end
      if p.isElement then table.insert(elements, p) end
   end
   return {
      functions = program.functions,
      body = program.body,
      refused = program.refused,
      parameters = each(request.parameters, ', v#'):sub(3),
      numbers = each(numbers, ', v#'),
      convert = each(elements, 'v# = base.element(v#, ' .. code .. ') if not v# then return nil end'),
   },
      tensors
end

local function map(code, limit, request, resizes, overwrites)
   local parts, tensors = describe(code, request)
   if #tensors > #layout.STRIDES then return nil end
   local operands, isByRows = { unpack(tensors, 2) }, request.program.isByRows
   local first = 'v' .. tensors[resizes and 2 or 1].place
   parts.first, parts.limit, parts.isByRows = first, limit, tostring(isByRows)
   parts.counts = each(operands, isByRows and 'and base.sameShape(v#, v1)' or 'and v#._count == count')
   parts.prepare = overwrites
         and each(operands, 'if base.start(v#) then ') .. 'base.overwrite(v1) ' .. each(operands, 'end ')
      or ''
   parts.resizes, parts.code, parts.shares = tostring(resizes), tensors[1].code, each(operands, 'or shares(v1, v#)')
   parts.locate = each(tensors, 'local p# = base.start(v#) if not p# then return nil end ')
      .. each(operands, 'if not layout.isSafe(v1, v#) then return nil end')
   parts.length, parts.gaps = isByRows and 'base.axis(v1, rank)' or 'count', each(tensors, '+ v#._gaps'):sub(2)
   parts.four = (each(tensors, ', v#') .. (', v1'):rep(4 - #tensors)):sub(3)
   parts.lanes, parts.starts, parts.dense = each(tensors, ', p#, s#'), each(tensors, ', p#'), each(tensors, ', p#, W')
   parts.locals = each(tensors, 'local q#, s#, d# = p#, layout.STRIDES[@][1] * W, layout.STRIDES[@][2] * W')
   parts.advance = each(tensors, 'q# = p# + layout.offset(layout.STRIDES[@], plane) * W')
   parts.strided = each(tensors, ', q# + (line - plane * rows) * d# + done * s#, s#')
   return base.compile(MAP, parts, scope)
end

--- The first parameter is written, and has as many elements as the others.
function maps.into(code, limit, request) return map(code, limit, request, false) end

--- The same, if the kernel does not read it.
function maps.over(code, limit, request) return map(code, limit, request, false, true) end

--- The first parameter is a result, which takes the shape of the next tensor.
function maps.resizing(code, limit, request) return map(code, limit, request, true) end

local ON_NUMBERS = [[
   $functions
   return function($parameters)
      local n, count, p1, s1 = 1, 1, cells, 0
      $convert
      if $refused then return nil end
      as.$name[0] = v1
      $body
      return base.read(as.$name, 0, $code)
   end]]

function maps.numbers(code, _, request)
   local parts = describe(code, request)
   parts.code, parts.name = code, code == types.FLOAT and 'float32' or 'float64'
   return code >= types.FLOAT and base.compile(ON_NUMBERS, parts, scope)
end

return maps
