-- Replaying calls that recur. `bridge/shortcuts/recording/` records them.
--
-- A call's *key* is the bytes of all that it has but elements and addresses: sizes, strides, numbers and strings.

local ffi = require 'ffi'
local access = require 'threpl.fast.memory.access'
local call = require 'threpl.call'
local compiling = require 'threpl.fast.compiling'
local numbers = require 'threpl.fast.memory.numbers'
local records = require 'threpl.records'
local steps = require 'threpl.fast.memory.steps'
local types = require 'threpl.types'

--- A call is recorded once it has been met `patience` times. That takes about as long as so many trips to Python.
local replay = { patience = 40 }

local handles = call.handles
local MOST_KEYS, MOST_BYTES, ENTRY_BYTES = 4096, 2 ^ 24, 400
local AXES, AXES_BYTES = ffi.offsetof(handles.blank, '_n1'), 80
local bases, RESULT = steps.bases, steps.RESULT

--- By key: how often the call has been met, or its program, or false if it cannot have one.
local known, keyCount, byteCount, planCount = {}, 0, 0, 0

local function rehearsed(program)
   for base, address in pairs(program.trial) do
      bases[base] = address
   end
   local agrees = steps.run(program) and program.agrees()
   program.trial, program.agrees = nil, nil
   return agrees and program
end

local function record(key, recorder, ...)
   local tokens, count = { ... }, select('#', ...)
   for i = 1, count do
      tokens[i] = select(2, call.classify(tokens[i]))
   end
   local program = recorder(unpack(tokens, 1, count))
   program = program and rehearsed(program) or false
   local bytes = ENTRY_BYTES + #key + (program and #program.steps + #program.constants or 0)
   if byteCount + bytes > MOST_BYTES then
      known, keyCount, byteCount = {}, 0, 0
      replay.patience = 2 * replay.patience -- more calls recur than fit, so recording them pays less
   end
   known[key], byteCount = program, byteCount + bytes
   return program
end

local function programFor(key, recorder, ...)
   local entry = known[key]
   if entry == nil then
      if keyCount == MOST_KEYS then
         for other, met in next, known do
            if type(met) == 'number' then known[other] = nil end
         end
         keyCount = 0
      end
      entry, keyCount = 0, keyCount + 1
   end
   if type(entry) ~= 'number' then return entry end
   if entry + 1 >= replay.patience then return (record(key, recorder, ...)) end
   known[key] = entry + 1
   return false
end

local cell = ffi.new('double[1]')

--- The number of results and the result; or nothing, if the call is Python's after all.
local function perform(program, first, ...) -- `call.lua` explains the varargs
   local gives, result = program.gives, program.value
   if gives == 'tensor' then
      local storage = types.isReachable[program.code] and records.allocate(program.code, program.size)
      if not storage then return nil end
      ffi.copy(handles.N + 1, program.axes, AXES_BYTES)
      result, bases[RESULT] = handles.place(nil, storage, program.code, program.rank, 0), storage.address
   else
      bases[RESULT] = ffi.cast('intptr_t', cell)
   end
   if not steps.run(program) then return nil end
   if gives == 'number' then return 1, (numbers.read(cell, 0, types.DOUBLE)) end
   if gives == 'first' then return 1, first end
   return gives == 'nothing' and 0 or 1, result
end

local REPLAY = [[
   return function($arguments, ...)
      $describe
      local program = programFor(text(key, $bytes)$strings, recorder, $arguments)
      if not program then return nil end
      $locate
      local count, result = perform(program, a1)
      return count, result
   end]]
local DESCRIBE = {
   tensor = 'key[@] = a#._rank copy(key + @ + 1, cast(Bytes, a#) + AXES, 80) ',
   number = 'key[@] = a# ',
   boolean = 'key[@] = a# and 1 or 0 ',
   string = 'key[@] = len(a#) ',
}
local LOCATE = 'do local p = addressOf(a#) if p then bases[RESULT + #] = p elseif a#._rank ~= 0 then return end end '

local key = ffi.new('double[?]', 1 + 64 * 11)

--- A function of the call's arguments that gives what `perform` does.
function replay.bind(recorder, kinds)
   planCount = planCount + 1
   local arguments, describe, locate, strings, length = '', 'key[0] = ' .. planCount .. ' ', '', '', 1
   for i, name in ipairs(kinds) do
      local kind = name:gsub('.*Tensor$', 'tensor')
      arguments = arguments .. (i > 1 and ', a' or 'a') .. i
      if kind ~= 'nil' then
         describe = describe .. DESCRIBE[kind]:gsub('[#@]', { ['#'] = i, ['@'] = length })
         length = length + (kind == 'tensor' and 11 or 1)
      end
      if kind == 'tensor' then locate = locate .. LOCATE:gsub('#', i) end
      if kind == 'string' then strings = strings .. ' .. a' .. i end
   end
   local parts = { arguments = arguments, describe = describe, locate = locate, strings = strings, bytes = 8 * length }
   return compiling.run(REPLAY, parts, {
      key = key,
      text = ffi.string,
      copy = ffi.copy,
      cast = ffi.cast,
      len = string.len,
      Bytes = ffi.typeof('const char*'),
      AXES = AXES,
      RESULT = RESULT,
      bases = bases,
      addressOf = access.address,
      recorder = recorder,
      programFor = programFor,
      perform = perform,
   })
end

return replay
