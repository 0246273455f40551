-- What torch.Tester prints. It is in colour even in a pipe, as in Torch7.

local colors = require 'sys.colors'

local report = {}

local WIDTH = 80
local TINTS =
   { WAIT = 'cyan', PASS = 'green', FAIL = 'red', ERROR = 'magenta', SKIP = 'yellow', ['+warning'] = 'yellow' }

local function paint(state, text) return colors[TINTS[state]] .. text .. colors.none end

local function badge(state) return '[' .. paint(state, state) .. ']' end

local function counted(count, noun) return ('%d %s%s'):format(count, noun, count == 1 and '' or 's') end

function report.opening(total) io.write('Running ' .. counted(total, 'test') .. '\n') end

--- Shows that a test has started, and gives the function that shows how it ended.
function report.test(name, position, total)
   local counter = ('%' .. #tostring(total) .. 'd/%d '):format(position, total)
   local line = paint('WAIT', counter) .. name .. ' ' .. ('.'):rep(WIDTH - 8 - #counter - #name) .. ' '
   io.write(line .. badge('WAIT'))
   io.flush()
   return function(state, hasWarnings)
      local note = state == 'PASS' and hasWarnings and '\n' .. (' '):rep(WIDTH - 10) .. badge('+warning') or ''
      io.write('\r' .. line .. badge(state) .. note .. '\n')
      io.flush()
   end
end

function report.summary(tally)
   local parts = {
      paint(tally.failures > 0 and 'FAIL' or 'PASS', counted(tally.failures, 'failure')),
      paint(tally.errors > 0 and 'ERROR' or 'PASS', counted(tally.errors, 'error')),
   }
   if tally.warnings > 0 then parts[#parts + 1] = paint('+warning', counted(tally.warnings, 'warning')) end
   if tally.disabled > 0 then parts[#parts + 1] = paint('SKIP', tally.disabled .. ' disabled') end
   local extent = counted(tally.asserts, 'assert') .. ' in ' .. counted(tally.tests, 'test')
   io.write('Completed ' .. extent .. ' with ' .. table.concat(parts, ' and ') .. '\n')
end

function report.details(errors, warnings)
   local rule = ('-'):rep(WIDTH) .. '\n'
   if errors[1] or warnings[1] then io.write(rule) end
   for _, texts in ipairs { errors, warnings } do
      for _, text in ipairs(texts) do
         io.write(text .. '\n' .. rule)
      end
   end
end

return report
