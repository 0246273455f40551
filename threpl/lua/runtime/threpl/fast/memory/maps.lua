-- Elementwise routines, for any type, rank and stride. Each runs a program from `bridge/shortcuts/tracing.py`,
-- which calls the same loops as the core's kernel.

local access = require 'threpl.fast.memory.access'
local compiling = require 'threpl.fast.compiling'
local layout = require 'threpl.fast.memory.layout'
local native = require 'threpl.fast.memory.native'
local numbers = require 'threpl.fast.memory.numbers'
local results = require 'threpl.fast.memory.results'
local shapes = require 'threpl.fast.geometry.shapes'
local types = require 'threpl.types'

local maps = {}

--- What the templates and the programs can see.
local SCOPE = {
   addressOf = access.address,
   asElement = numbers.asElement,
   floor = math.floor,
   layout = layout,
   min = math.min,
   read = numbers.read,
   results = results,
   shapes = shapes,
   SIZE = layout.SIZE,
}
for name in ('loop2 loop3 loop4 mover converter as CELLS SPACING BLOCK'):gmatch('%S+') do
   SCOPE[name] = native[name]
end

-- Parameter i is `vi`, and `v1` is written. A tensor's elements start at `pi`, and are `si` bytes apart.
local ON_TENSORS = [[
   $functions
   local function run(n, count, rank $lanes $numbers) $body end
   local function walk(count, rank $starts $numbers)
      local length, rows, currentPlane = SIZE[1], SIZE[2], 0
      local blocks = floor((length - 1) / BLOCK) + 1
      $enterFirstPlane
      for turn = 0, count / length * blocks - 1 do
         local line = floor(turn / blocks)
         local plane = floor(line / rows)
         local done = (turn - line * blocks) * BLOCK
         if plane ~= currentPlane then
            currentPlane = plane
            $enterPlane
         end
         run(min(BLOCK, length - done), count, rank $stridedLanes $numbers)
      end
   end
   return function($parameters)
      local count, rank = $model._count, $model._rank
      if not (true $operandsMatch) then return nil end
      $prepareResult
      if count > $limit then return nil end
      $convertNumbers
      if $refused then return nil end
      if $resizes and not (v1 and shapes.areSame(v1, $model)) then
         if false $disturbsOperands then return nil end
         v1 = results.resize(v1, $resultCode, shapes.of($model))
         if not v1 then return nil end
      end
      $locate
      local length = $runLength
      if $gaps ~= 0 then
         if $isByRows or not layout.plan($fourTensors) then return nil end
         walk(count, rank $starts $numbers)
      elseif length == count and count <= BLOCK then
         run(count, count, rank $denseLanes $numbers)
      elseif $isByRows and length > BLOCK then
         return nil
      else
         layout.rows(length, count / length)
         walk(count, rank $starts $numbers)
      end
      return v1
   end]]

local ON_NUMBERS = [[
   $functions
   return function($parameters)
      local n, count, p1, s1 = 1, 1, CELLS, 0
      $convertNumbers
      if $refused then return nil end
      as.$typeName[0] = v1
      $body
      return read(as.$typeName, 0, $code)
   end]]

--- Joins a template for each of some parameters: # is its place, @ its place in this list, and % its width.
local function each(parameters, template, separator)
   local parts = {}
   for i, parameter in ipairs(parameters) do
      local values = { ['#'] = parameter.place, ['@'] = i, ['%'] = types.widths[parameter.code] }
      parts[i] = template:gsub('[#@%%]', values)
   end
   return table.concat(parts, separator or ' ')
end

--- The parts that both templates have, and the parameters that are tensors.
local function describe(code, request)
   local tensors, others, elements = {}, {}, {}
   local isLuaNumber = types.all[code].cType == 'double'
   for place, parameter in ipairs(request.parameters) do
      parameter.place = place
      if parameter.code then
         table.insert(tensors, parameter)
      elseif parameter.kind ~= 'nil' then
         table.insert(others, parameter)
      end
      if parameter.isElement and not isLuaNumber then table.insert(elements, parameter) end
   end
   local parts = {
      functions = request.program.functions,
      body = request.program.body,
      refused = request.program.refused,
      parameters = each(request.parameters, 'v#', ', '),
      numbers = each(others, ', v#'),
      convertNumbers = each(elements, 'v# = asElement(v#, ' .. code .. ') if not v# then return nil end'),
   }
   return parts, tensors
end

--- Adds the parts that pass the tensors' elements to the program.
local function addLanes(parts, tensors)
   parts.lanes = each(tensors, ', p#, s#')
   parts.starts = each(tensors, ', p#')
   parts.denseLanes = each(tensors, ', p#, %')
   parts.stridedLanes = each(tensors, ', plane# + (line - plane * rows) * down# + done * s#, s#')
   parts.enterFirstPlane =
      each(tensors, 'local plane#, s#, down# = p#, layout.STRIDES[@][1] * %, layout.STRIDES[@][2] * %')
   parts.enterPlane = each(tensors, 'plane# = p# + layout.offset(layout.STRIDES[@], plane) * %')
   parts.gaps = each(tensors, 'v#._gaps', ' + ')
   parts.fourTensors = each(tensors, 'v#', ', ') .. (', v1'):rep(#layout.STRIDES - #tensors)
end

local function map(code, limit, request, treatment)
   local parts, tensors = describe(code, request)
   if #tensors > #layout.STRIDES then return nil end
   local operands, isByRows = { unpack(tensors, 2) }, request.program.isByRows
   addLanes(parts, tensors)
   parts.limit = limit
   parts.isByRows = tostring(isByRows)
   parts.runLength = isByRows and 'shapes.size(v1, rank)' or 'count'
   parts.resizes = tostring(treatment == 'resized')
   parts.resultCode = tensors[1].code
   parts.model = 'v' .. tensors[treatment == 'resized' and 2 or 1].place
   parts.operandsMatch = each(operands, isByRows and 'and shapes.areSame(v#, v1)' or 'and v#._count == count')
   parts.disturbsOperands = each(operands, 'or results.wouldDisturb(v1, v#)')
   parts.prepareResult = ''
   if treatment == 'overwritten' then
      parts.prepareResult = 'if true ' .. each(operands, 'and addressOf(v#)') .. ' then results.skipZeroing(v1) end'
   end
   parts.locate = each(tensors, 'local p# = addressOf(v#) if not p# then return nil end ')
      .. each(operands, 'if not layout.isSafe(v1, v#) then return nil end')
   return compiling.run(ON_TENSORS, parts, SCOPE)
end

--- The first parameter is written, and has as many elements as the others.
function maps.into(code, limit, request) return map(code, limit, request, 'updated') end

--- The same, if the kernel does not read it.
function maps.over(code, limit, request) return map(code, limit, request, 'overwritten') end

--- The first parameter is a result, which takes the shape of the next tensor.
function maps.resizing(code, limit, request) return map(code, limit, request, 'resized') end

function maps.numbers(code, _, request)
   if not (types.isFloat[code] and types.isNumber[code]) then return nil end
   local parts = describe(code, request)
   parts.code = code
   parts.typeName = 'float' .. 8 * types.widths[code]
   return compiling.run(ON_NUMBERS, parts, SCOPE)
end

return maps
