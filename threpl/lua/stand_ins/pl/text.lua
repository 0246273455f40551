-- Penlight's `text`: indenting, wrapping and templates. `stringx` has these functions too.

local as = require('pl.containers').as
local format = require 'pl.format'
local utils = require 'pl.utils'
local service = require('threpl.call').service('penlight')

local text = {}

local checked = utils.assert_string

local function eachLine(source, change)
   local lines = utils.split(source, '\n', true)
   return table.concat(utils.array_tostring(lines, lines, change), '\n') .. '\n'
end

--- Text with `count` spaces, or other fillers, before each line.
function text.indent(source, count, filler)
   local margin = (filler or ' '):rep(utils.assert_arg(2, count, 'number'))
   return eachLine(source, function(line) return margin .. line end)
end

--- Text without the indentation that all of its lines share.
function text.dedent(source)
   local margin = #checked(1, source)
   for indentation in ('\n' .. source):gmatch('\n([^%S\n]*)%S') do
      margin = math.min(margin, #indentation)
   end
   return eachLine(source, function(line) return line:sub(margin + 1) end)
end

--- A List of lines of at most `width` (70) columns. Longer words are cut if `breakWords`.
function text.wrap(source, width, breakWords) return as('List', service.wrap(checked(1, source), width, breakWords)) end

--- Like `text.wrap`, but gives one string.
function text.fill(source, width, breakWords) return text.wrap(source, width, breakWords):concat('\n') .. '\n' end

--- Makes `'%d of %d' % {1, 2}` and `'$name' % {name = 'x'}` work, as they do from the start in `th`.
function text.format_operator() getmetatable('').__mod = format.apply end

local Template = require('pl.class')()
Template.new = Template

function Template:_init(source) self.tmpl = checked(1, source) end

--- The text with each `$name` or `${name}` replaced. A missing name is an error.
function Template:substitute(values) return format.substitute(self.tmpl, values, true) end

--- Like `substitute`, but a missing name stands for itself.
function Template:safe_substitute(values) return format.substitute(self.tmpl, values) end

--- Like `substitute`, but a value of several lines takes the indentation of its name.
function Template:indent_substitute(values)
   local function expand(margin, name)
      local value = values[name] or error('not present in table ' .. name)
      value = Template:class_of(value) and value:substitute(values) or tostring(value)
      return value:find('\n') and eachLine(value, function(line) return margin .. line end) or margin .. value
   end
   return eachLine(self.tmpl, function(line) return (line:gsub('(%s*)%$([%w_]+)', expand)) end)
end

--- Makes a template of text with `$name` in it.
text.Template = Template

return text
