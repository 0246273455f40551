-- Symbolic graphs in the manner of Theano: placeholders, shared variables, scan, grad and compiled functions.
-- Indices and dimensions count from 1. A last table holds keyword arguments.

local crossing = require 'symbolic.crossing'
require 'symbolic.classes'

local run = crossing.run

local symbolic = { config = crossing.config }

for name, f in pairs(require('symbolic.operations').functions) do
   symbolic[name] = f
end

--- symbolic.function(inputs, outputs, [options]): function_, by its own name. Lua needs it written in brackets.
symbolic['function'] = symbolic.function_

--- symbolic.until(condition): until_, by its own name. Lua needs it written in brackets.
symbolic['until'] = symbolic.until_

local LOOP_ARGUMENTS = {
   scan = { 'fn', 'sequences', 'outputs_info', 'non_sequences', 'n_steps', 'truncate_gradient', 'go_backwards' },
   map = { 'fn', 'sequences', 'non_sequences' },
   reduce = { 'fn', 'sequences', 'outputs_info', 'non_sequences' },
}

local function holdsOptions(value)
   if type(value) ~= 'table' or value.taps or value.input or value.initial then return false end
   for key in pairs(value) do
      if type(key) == 'string' then return true end
   end
   return type(value[1]) == 'function'
end

-- Positional and keyword arguments, all by name.
local function named(names, ...)
   local count, given, options = select('#', ...), { ... }, {}
   if holdsOptions(given[count]) then
      local last = given[count]
      count, given[count] = count - 1, nil
      for key, value in pairs(last) do
         if type(key) == 'number' then
            given[count + key] = value
         else
            options[key] = value
         end
      end
   end
   for i, value in pairs(given) do
      if not names[i] then error('too many arguments: give the rest by name') end
      if options[names[i]] ~= nil then error(names[i] .. ' is given twice') end
      options[names[i]] = value
   end
   return options
end

-- The step is called from here and not from Python, so that its errors keep their traceback.
local function loop(options, lastOnly)
   local step = options.fn
   options.fn, options.name = nil, nil
   if type(step) ~= 'function' then error('scan: the step should be a function') end
   local begun, arguments = run('begin_scan', options)
   run('check_step', begun, crossing.parameters(step))
   return run('finish_scan', begun, lastOnly, step(unpack(arguments)))
end

--- symbolic.scan(fn, {sequences=, outputs_info=, non_sequences=, n_steps=, go_backwards=, truncate_gradient=}): A loop.
--- Returns each output stacked over the steps, and the updates to pass to function_.
--- fn is called once, with a row of each sequence, the earlier value of each output that has an initial value
--- (false marks one that has none), and the non_sequences. It returns the outputs, then any updates, then any until_.
function symbolic.scan(...) return loop(named(LOOP_ARGUMENTS.scan, ...), false) end

--- symbolic.map(fn, sequences, [non_sequences]): A scan in which no output feeds back.
function symbolic.map(...) return loop(named(LOOP_ARGUMENTS.map, ...), false) end

--- symbolic.reduce(fn, sequences, outputs_info, [non_sequences]): A scan that gives only each output's last value.
function symbolic.reduce(...) return loop(named(LOOP_ARGUMENTS.reduce, ...), true) end

--- symbolic.foldl(fn, sequences, outputs_info, [non_sequences]): reduce, from the first row to the last.
function symbolic.foldl(...) return symbolic.reduce(...) end

--- symbolic.foldr(fn, sequences, outputs_info, [non_sequences]): reduce, from the last row to the first.
function symbolic.foldr(...)
   local options = named(LOOP_ARGUMENTS.reduce, ...)
   options.go_backwards = true
   return loop(options, true)
end

--- Prints the steps of a variable or a table of them, or the schedule of a compiled function.
function symbolic.debugprint(subject) io.write(run('listing', subject)) end

--- Makes random variables with its methods uniform, normal, binomial and multinomial.
--- Without a seed, it takes one from Torch's generator.
function symbolic.RandomStreams(seed) return run('RandomStreams', seed or torch.random()) end

_G.symbolic = symbolic

return symbolic
