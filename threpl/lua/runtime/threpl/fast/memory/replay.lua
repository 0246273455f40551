-- Replaying calls that recur. `bridge/shortcuts/recording/` records them.
--
-- A call's *key* is the bytes of all that it has but elements and addresses: sizes, strides, numbers and strings.
-- A kernel's real numbers come last. If they keep changing, the rest of the key gets a program that leaves them *open*.

local ffi = require 'ffi'
local access = require 'threpl.fast.memory.access'
local call = require 'threpl.call'
local compiling = require 'threpl.fast.compiling'
local numbers = require 'threpl.fast.memory.numbers'
local records = require 'threpl.records'
local steps = require 'threpl.fast.memory.steps'
local types = require 'threpl.types'

--- A call is recorded once it has been met `patience` times. That takes about as long as so many trips to Python.
local replay = { patience = 20 }

local handles = call.handles
local gsub, rawtype = string.gsub, handles.rawtype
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

local function record(key, recorder, isOpen, ...)
   local tokens, count = { ... }, select('#', ...)
   for i = 1, count do
      tokens[i] = select(2, call.classify(tokens[i]))
   end
   local program = recorder.record(isOpen, unpack(tokens, 1, count))
   program = program and rehearsed(program) or false
   local bytes = ENTRY_BYTES + #key + (program and #program.steps + #program.constants or 0)
   if byteCount + bytes > MOST_BYTES then
      known, keyCount, byteCount = {}, 0, 0
      replay.patience = 2 * replay.patience -- more calls recur than fit, so recording them pays less
   end
   known[key], byteCount = program, byteCount + bytes
   return program
end

local function forgetCounts()
   for key, entry in next, known do
      if rawtype(entry) == 'number' then known[key] = nil end
   end
   keyCount = 0
end

--- The call's program, if it has one by now; and whether this is its first meeting, which is counted if it `counts`.
local function programFor(key, counts, recorder, isOpen, ...)
   local entry = known[key]
   if entry ~= nil and rawtype(entry) ~= 'number' then return entry, false end
   if not counts then return false, false end
   local meetings = (entry or 0) + 1
   if meetings >= replay.patience then return (record(key, recorder, isOpen, ...)), not entry end
   if not entry then
      if keyCount >= MOST_KEYS then forgetCounts() end
      keyCount = keyCount + 1
   end
   known[key] = meetings
   return false, not entry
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
      local program, isNew = programFor(text(key, $bytes)$strings, true, recorder, false, $arguments)
      if not program and $openBytes < $bytes then
         program = programFor(text(key, $openBytes)$strings, isNew, recorder, true, $arguments)
      end
      if not program then return nil end
      $locate
      local count, result = perform(program, a1)
      return count, result
   end]]

-- For each kind of argument: what it adds to the key, at `@`; how many doubles that is; and how it sets its base.
local KINDS = {
   tensor = {
      'key[@] = a#._rank copy(key + @ + 1, cast(Bytes, a#) + AXES, 80) ',
      11,
      'do local p = addressOf(a#) if p then bases[RESULT + #] = p elseif a#._rank ~= 0 then return nil end end ',
   },
   real = { 'key[@] = a# ', 1, 'bases[RESULT + #] = cast(Address, key + @) ' },
   number = { 'key[@] = a# ', 1, '' },
   boolean = { 'key[@] = a# and 1 or 0 ', 1, '' },
   string = { 'key[@] = len(a#) ', 1, '' },
   ['nil'] = { '', 0, '' },
}

local key = ffi.new('double[?]', 1 + 64 * KINDS.tensor[2])

--- A function of the call's arguments that gives what `perform` does.
function replay.bind(recorder, kinds)
   planCount = planCount + 1
   local parts, length = { describe = 'key[0] = ' .. planCount .. ' ', locate = '', strings = '' }, 1
   local function add(i, kind)
      local words = { ['#'] = i, ['@'] = length }
      parts.describe = parts.describe .. gsub(kind[1], '[#@]', words)
      parts.locate, length = parts.locate .. gsub(kind[3], '[#@]', words), length + kind[2]
   end
   local arguments = {}
   for i, name in ipairs(kinds) do
      arguments[i] = 'a' .. i
      if not recorder.isReal[i] then add(i, KINDS[name] or KINDS.tensor) end
      if name == 'string' then parts.strings = parts.strings .. ' .. a' .. i end
   end
   parts.openBytes = 8 * length
   for i in ipairs(kinds) do
      if recorder.isReal[i] then add(i, KINDS.real) end
   end
   parts.arguments, parts.bytes = table.concat(arguments, ', '), 8 * length
   return compiling.run(REPLAY, parts, {
      key = key,
      text = ffi.string,
      copy = ffi.copy,
      cast = ffi.cast,
      len = string.len,
      Bytes = ffi.typeof('const char*'),
      Address = ffi.typeof('intptr_t'),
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
