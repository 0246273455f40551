-- Ordered or named arguments, and the help text that their definitions give.

local colors = require 'sys.colors'
local expect = require 'threpl.expect'
local text = require 'xlua.text'

local arguments = {}

local RULE = string.rep('+', 69)

local function defaultNote(definition)
   local default = definition.default
   if default == nil then return definition.defaulta and '  [default == ' .. definition.defaulta .. ']' or '' end
   return '  [default = ' .. (type(default) == 'table' and text.source(default) or tostring(default)) .. ']'
end

local function row(definition)
   local form = (definition.arg and definition.arg .. ' = ' or '') .. (definition.type or 'any')
   form = definition.req and form or '[' .. form .. ']'
   local note = definition.arg and defaultNote(definition) or ''
   return string.format('    %-36s-- %s%s\n', form, definition.help or '', note)
end

--- An empty string among unnamed definitions starts another way to call the function.
function arguments.usage(name, description, example, definitions)
   definitions = definitions[1] and definitions[1].tabled or definitions
   local isNamed = definitions[1] and definitions[1].arg
   local opening, closing = name .. (isNamed and '{\n' or '(\n'), isNamed and '}\n' or ')\n'
   local rows = {}
   for i, definition in ipairs(definitions) do
      rows[i] = definition == '' and closing .. opening or row(definition)
   end
   return table.concat {
      RULE,
      '\n',
      colors.Magenta,
      name,
      colors.none,
      '\n',
      description and '\n' .. description .. '\n' or '',
      '\n',
      colors.blue,
      '> ',
      colors.none,
      'usage:\n',
      colors.cyan,
      opening,
      table.concat(rows),
      closing,
      colors.none,
      example and '\n' .. colors.cyan .. example .. colors.none .. '\n' or '',
      RULE,
   }
end

local function exampleCalls(name, first, second)
   if not second then return nil end
   local a, b = first.type or 'any', second.type or 'any'
   return string.format('%s{%s=%s, %s=%s}\n%s(%s, ...)', name, second.arg, b, first.arg, a, name, a)
end

function arguments.read(args, name, description, definitions)
   expect.type('table', args, 1, 'unpack')
   local usage = setmetatable({}, {
      __tostring = function()
         return arguments.usage(name, description, exampleCalls(name, unpack(definitions)), definitions)
      end,
   })
   local function refuse(reason)
      print(usage)
      error(tostring(name) .. ': ' .. reason)
   end
   if #args == 0 then refuse('arguments expected') end
   local first = args[1]
   local named = #args == 1 and type(first) == 'table' and #first == 0 and not torch.typename(first) and first
   local values = {}
   for position, definition in ipairs(definitions) do
      local value = (named or args)[named and definition.arg or position]
      if value == nil and definition.req then refuse('missing argument: ' .. definition.arg) end
      if value == nil then value = definition.default end
      if value == nil then value = values[definition.defaulta] end
      values[position], values[definition.arg] = value, value
   end
   values.usage = usage
   return values, unpack(values, 1, #definitions)
end

function arguments.describeModule(module, name, description)
   local summary = table.concat {
      colors.magenta,
      RULE,
      '\nPACKAGE:\n',
      name,
      '\n',
      description and '\nDESC:\n' .. description .. '\n' or '',
      RULE,
      '+',
      colors.none,
   }
   local behaviour = getmetatable(module) or {}
   behaviour.__tostring = function() return summary end
   setmetatable(module, behaviour)
   return summary
end

return arguments
