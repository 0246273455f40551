-- Errors that say where in a network they happened.

local errors = require 'threpl.errors'
local expect = require 'nn.support.expect'

local failures = {}

local TAKES_GRADIENT = {
   backward = true,
   backwardUpdate = true,
   updateGradInput = true,
   accGradParameters = true,
   accUpdateGradParameters = true,
}

local function withoutOwnLine(message)
   local frame = errors.userFrame()
   local place = frame and string.format('%s:%d: ', frame.short_src, frame.currentline) or ''
   return message:sub(1, #place) == place and message:sub(#place + 1) or message
end

local function describeCall(layer, method, input, gradOutput)
   local ok, title = pcall(tostring, layer)
   title = ok and type(title) == 'string' and not title:find('\n') and title or torch.type(layer)
   local text = title .. ', given ' .. expect.describe(input)
   if not TAKES_GRADIENT[method] then return text end
   return string.format(
      '%s and a gradOutput of %s for its output of %s',
      text,
      expect.shape(gradOutput),
      expect.shape(layer.output)
   )
end

--- Raises `problem` again, under a heading such as `In 2 module of nn.Sequential`. The innermost
--- heading is followed by the layer, and the shapes of the arguments that its method was given.
function failures.raise(problem, heading, layer, method, ...)
   -- A container that holds itself would give a stack overflow thousands of headings.
   if type(problem) ~= 'string' or errors.isInterrupt(problem) or problem:find('stack overflow$') then
      errors.rethrow(problem, 0)
   end
   local message = withoutOwnLine(problem)
   if type(layer) == 'table' and (rawget(layer, '__typename') or rawequal(layer, layer.__constructor)) then
      error(string.format('%s:\nexpected a module, but got a class: call it, as in %s()', heading, layer.__typename))
   end
   if not message:find('^In [^\n]*:\n') then
      local prefix = torch.type(layer) .. ': '
      if message:sub(1, #prefix) == prefix then message = message:sub(#prefix + 1) end
      message = describeCall(layer, method, ...) .. ':\n' .. message
   end
   errors.rethrow(heading .. ':\n' .. message)
end

--- The message handler for the `xpcall` whose failure goes to `raise`.
failures.handler = errors.intercept

return failures
