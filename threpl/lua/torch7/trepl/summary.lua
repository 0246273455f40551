-- A table of a network's layers.

local errors = require 'threpl.errors'
local expect = require 'nn.support.expect'
local printer = require 'torch.printer'
local service = require('threpl.call').service('descriptions')

local summary = {}

local isModule = printer.isModule

--- The modules directly inside, each with a note: in a graph, its name and the numbers of those that feed it.
local function childrenOf(module)
   local children, notes, numbers = {}, {}, {}
   if not module.forwardnodes then
      for i, child in ipairs(type(module.modules) == 'table' and module.modules or {}) do
         children[i] = child
      end
      return children, notes
   end
   for _, node in ipairs(module.forwardnodes) do
      local data, feeds = node.data, {}
      for i, source in ipairs(data.mapindex or {}) do
         feeds[i] = numbers[source]
      end
      local origin = feeds[1] and table.concat(feeds, ', ') or 'input'
      numbers[data] = data.selectindex and origin .. '[' .. data.selectindex .. ']' or origin
      if data.module then
         local name = data.annotations and data.annotations.name
         children[#children + 1], numbers[data] = data.module, #children + 1
         notes[#children] = (name and " '" .. tostring(name) .. "'" or '') .. ' <- ' .. origin
      end
   end
   return children, notes
end

--- Counts the elements of the parameters that are not yet `seen`.
local function countParameters(module, seen)
   local count, bytes = 0, 0
   for _, x in pairs(module:parameters() or {}) do
      local key = torch.isTensor(x) and x:dim() > 0 and torch.pointer(x:storage()) .. '+' .. x:storageOffset()
      if key and not seen[key] then
         seen[key], count, bytes = true, count + x:nElement(), bytes + x:nElement() * x:elementSize()
      end
   end
   return count, bytes
end

--- `twin` is the module's counterpart in the copy that runs.
local function addRows(rows, module, twin, label, depth, seen)
   local children, notes = childrenOf(module)
   local row = { twin = twin, label = string.rep('  ', depth) .. label, count = countParameters(module, {}) }
   rows[#rows + 1] = row
   row.isShared = not children[1] and row.count > countParameters(module, seen)
   local twins = twin and childrenOf(twin) or {}
   for i, child in ipairs(children) do
      if isModule(child) then
         addRows(rows, child, twins[i], i .. ' ' .. printer.title(child) .. (notes[i] or ''), depth + 1, seen)
      end
   end
   return rows
end

local function hasNaN(value)
   if torch.isTensor(value) then return value:dim() > 0 and value.ne and value:ne(value):sum() > 0 end
   for _, item in ipairs(torch.type(value) == 'table' and value or {}) do
      if hasNaN(item) then return true end
   end
   return value ~= value
end

local function copyOf(value)
   if torch.type(value) ~= 'table' then return torch.isTensor(value) and value:clone() or value end
   local copy = {}
   for key, item in pairs(value) do
      copy[key] = copyOf(item)
   end
   return copy
end

--- Runs the copy, and fills in the rows. Gives the error, if there is one.
local function run(rows, input)
   local open, metNaN, uses = {}, false, {}
   for _, row in ipairs(rows) do
      local module = row.twin
      if module and not uses[module] then -- a module that is in several places takes their rows in turn
         local update, calls = module.updateOutput, 0
         uses[module] = {}
         function module.updateOutput(self, given, ...)
            local own = uses[module][calls % #uses[module] + 1]
            calls, open[#open + 1], own.given = calls + 1, own, expect.shape(given)
            local output = update(self, given, ...)
            open[#open], own.output = nil, expect.shape(output)
            if not metNaN and hasNaN(output) then
               metNaN, own.mark = true, 'first NaN'
            end
            return output
         end
      end
      table.insert(uses[module] or {}, row)
   end
   local stream, random = torch.getRNGState(), _G.math.random
   function _G.math.random(low, high) -- luacheck: ignore 122
      return high and torch.random(low, high) or low and torch.random(low) or torch.uniform()
   end
   local ok, problem = pcall(rows[1].twin.forward, rows[1].twin, copyOf(input))
   torch.setRNGState(stream)
   _G.math.random = random -- luacheck: ignore 122
   if ok then return nil end
   problem = tostring(problem)
   if errors.isInterrupt(problem) then error(problem, 0) end
   local failed = open[#open] or rows[1]
   failed.mark = 'fails on ' .. (failed.given or expect.shape(input))
   return problem:match(', given [^\n]*:\n(.*)') or problem
end

local function grouped(count)
   return (string.format('%.0f', count):reverse():gsub('%d%d%d', '%0,'):reverse():gsub('^,', ''))
end

--- summary(model, [input]): Lists the layers with their parameters and, given an input, the sizes of their outputs.
--- It marks the first layer that fails or gives NaN. A copy runs, so the model and the random stream stay as they were.
function summary.summary(model, input)
   if not isModule(model) then error('summary: expected a module such as nn.Sequential, got ' .. torch.type(model)) end
   local runs = type(input) ~= 'nil'
   local rows = addRows({}, model, runs and model:clone(), printer.title(model), 0, {})
   local problem = runs and run(rows, input)
   local cells = { 'Layer', runs and 'Output' or '', 'Parameters', '' }
   for _, row in ipairs(rows) do
      local mark = row.mark and '<-- ' .. row.mark or row.isShared and 'shared' or ''
      for _, text in ipairs { row.label, row.output or '', row.count > 0 and grouped(row.count) or '', mark } do
         cells[#cells + 1] = text
      end
   end
   local count, bytes = countParameters(model, {})
   local size = bytes < 1e6 and string.format('%.4g kB', bytes / 1e3) or string.format('%.1f MB', bytes / 1e6)
   io.stdout:write(service.columns(cells, '<<><'), grouped(count), ' parameters, ', size, '\n')
   if runs and hasNaN(input) then io.stdout:write('The input itself has NaN.\n') end
   if problem then io.stdout:write(service.wrap(problem), '\n') end
   io.stdout:flush()
end

return summary
