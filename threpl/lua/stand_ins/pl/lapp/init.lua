-- lapp(usage, [words])
-- Parses a command line by its own usage text, with lines such as `-r,--rate (default 0.1) step size`.

local expect = require 'threpl.expect'
local usage = require 'pl.lapp.usage'

local lapp = { show_usage_error = true, callback = false }

local FILE_MODES = { ['file-in'] = 'r', ['file-out'] = 'w' }
local types = { string = {}, number = {}, boolean = {}, ['file-in'] = {}, ['file-out'] = {} }
local usageText = ''

--- Writes a message, and the usage unless `isBrief`, to stderr, and exits.
function lapp.quit(message, isBrief)
   if isBrief == 'throw' then error(message) end
   io.stderr:write(message and message .. '\n\n' or '', isBrief and '' or usageText)
   os.exit(1)
end

--- Like `lapp.quit`, with the script's name. Raises an error instead if `lapp.show_usage_error` is 'throw'.
function lapp.error(message, isBrief)
   local script = ((rawget(_G, 'arg') or {})[0] or 'unknown'):match('[^/\\]*$'):gsub('%.%a+$', '')
   local setting = lapp.show_usage_error
   lapp.quit(script .. ': ' .. message, setting == 'throw' and setting or not setting or isBrief)
end

--- Calls `lapp.error` unless the condition holds.
function lapp.assert(condition, message)
   if not condition then lapp.error(message) end
end

--- Opens a file, or quits with the reason.
function lapp.open(name, mode)
   local file, problem = io.open(name, mode)
   return file or lapp.error(problem, true)
end

--- Declares a type by a function that converts text, or the name of another type, and a function that checks.
function lapp.add_type(name, converter, constraint)
   local isDerived = type(converter) == 'string'
   types[name] = { base = isDerived and converter, convert = not isDerived and converter, check = constraint }
end

local function convert(parameter, word)
   local definition = types[parameter.kind]
   local kind, value = definition.base or parameter.kind, word
   if definition.convert then return definition.convert(word) end
   if kind == 'number' then value = tonumber(word) or lapp.error('unable to convert to number: ' .. word) end
   if kind == 'boolean' then value = word == 'true' end
   return FILE_MODES[kind] and lapp.open(word, FILE_MODES[kind]) or value
end

local function verify(parameter, value)
   local choices, check = parameter.choices, types[parameter.kind].check
   if check then check(value) end
   if parameter.low and not (value >= parameter.low and value <= parameter.high) then
      lapp.error(parameter.name .. ' out of range')
   elseif choices and not ('|' .. choices .. '|'):find('|' .. value .. '|', 1, true) then
      lapp.error(("value '%s' not in %s"):format(value, choices))
   end
end

local function defaultOf(parameter)
   if parameter.stream or not parameter.default then return parameter.stream end
   -- A default that its type refuses, such as a file that is not there, stays text.
   local setting = lapp.show_usage_error
   lapp.show_usage_error = 'throw'
   local converted, value = pcall(convert, parameter, parameter.default)
   lapp.show_usage_error = setting
   if converted then return value end
   return parameter.default
end

local function store(results, parameter, value, word)
   local key = parameter.name:gsub('%W', '_')
   for field, entry in pairs { [key] = value, [key .. '_name'] = FILE_MODES[parameter.kind] and word } do
      if parameter.repeats then
         results[field] = results[field] or {}
         table.insert(results[field], entry)
      else
         results[field] = entry
      end
   end
end

local function accept(results, parameter, word)
   local value
   if parameter.kind == 'boolean' then
      value = parameter.default ~= 'true'
   else
      value = convert(parameter, word or lapp.error(parameter.name .. ' was expecting a value'))
      verify(parameter, value)
   end
   parameter.isGiven = true
   store(results, parameter, value, word)
   if lapp.callback then lapp.callback(parameter.name, word, results) end
end

--- The flag that a word names, and any value joined to it. The rest of a cluster such as `-vq` goes back on `pending`.
local function readFlag(word, flags, pending)
   local dashes, body = word:match('^(%-%-?)(.*)')
   local name, value = body:match('^([^=:]*)[=:](.*)')
   name = name or body
   if dashes == '-' and not flags[name] and not value and #name > 1 and name ~= 'help' then
      name, value = name:sub(1, 1), name:sub(2)
      if flags[name] and flags[name].kind == 'boolean' then
         pending[#pending + 1], value = '-' .. value, nil
      end
   end
   if not flags[name] and (name == 'h' or name == 'help') then lapp.quit() end
   return flags[name] or lapp.error('unrecognized parameter: ' .. name), value
end

local function declare(text)
   local parameters, flags, positionals = usage.parameters(text), {}, {}
   for _, parameter in ipairs(parameters) do
      lapp.assert(types[parameter.kind], parameter.kind .. ' is unknown type')
      lapp.assert(not parameter.isBlank, 'value must follow default')
      flags[parameter.name], flags[parameter.short or parameter.name] = parameter, parameter
      if parameter.isPositional then positionals[#positionals + 1] = parameter end
   end
   return parameters, flags, positionals
end

--- The values that `words`, by default `arg`, gives to the parameters of a usage text. Others are listed by number.
function lapp.process_options_string(text, words)
   usageText, words = expect.type('string', text, 1, 'lapp'), words or rawget(_G, 'arg') or {}
   local parameters, flags, positionals = declare(text)
   local results, pending = {}, {} -- the words still to be read, last first
   for i = #words, 1, -1 do
      pending[#pending + 1] = words[i]
   end
   while pending[1] do
      local word = tostring(table.remove(pending))
      if word == '--' then
         while pending[1] do
            results[#results + 1] = table.remove(pending)
         end
      elseif word:find('^%-.') and (flags[word:sub(2)] or not tonumber(word)) then
         local flag, value = readFlag(word, flags, pending)
         if flag.kind == 'boolean' then
            pending[#pending + 1], value = value, word
         end
         accept(results, flag, value or table.remove(pending))
      elseif positionals[1] then
         accept(results, positionals[1].repeats and positionals[1] or table.remove(positionals, 1), word)
      else
         results[#results + 1] = word
      end
   end
   for _, parameter in ipairs(parameters) do
      -- A later line for the same name replaces an earlier one.
      if not parameter.isGiven and flags[parameter.name] == parameter then
         lapp.assert(parameter.default or parameter.optional, 'missing required parameter: ' .. parameter.name)
         store(results, parameter, defaultOf(parameter), parameter.default)
      end
   end
   return results
end

return setmetatable(lapp, { __call = function(_, ...) return lapp.process_options_string(...) end })
