-- Makes Lua 5.1 behave as LuaJIT does, where Torch programs rely on it.

local host = require 'threpl.host'
local service = require('threpl.call').service('lua51')

local rawtostring, rawformat, rawxpcall, rawlog, rawrep = tostring, string.format, xpcall, math.log, string.rep
local floor, exit = math.floor, os.exit

local function patch(library, name, replacement)
   _G[library][name], host.private[library][name] = replacement, replacement
end

host.replace('xpcall', function(f, handler, ...)
   local count, arguments = select('#', ...), { ... }
   if count == 0 then return rawxpcall(f, handler) end
   return rawxpcall(function() return f(unpack(arguments, 1, count)) end, handler)
end)

host.replace('tostring', function(...)
   local value = ...
   if type(value) == 'number' and value ~= value then return 'nan' end
   return rawtostring(...)
end)

-- `%s` takes any value, and NaN has no sign.
patch('string', 'format', function(template, ...)
   local count, arguments = select('#', ...), { ... }
   local i = 0
   for conversion in string.gmatch(template, '%%[-+ #%d.]*(.)') do
      if conversion ~= '%' then
         i = i + 1
         local value = arguments[i]
         if conversion == 's' and i <= count then
            arguments[i] = tostring(value)
         elseif value ~= value then
            arguments[i] = math.abs(value)
         end
      end
   end
   return rawformat(template, unpack(arguments, 1, count))
end)

patch('string', 'rep', function(text, times, separator)
   if separator == nil or times < 1 then return rawrep(text, times) end
   return rawrep(text .. separator, times - 1) .. text
end)

patch('math', 'log', function(x, base) return base and rawlog(x) / rawlog(base) or rawlog(x) end)

patch('os', 'exit', function(status) return exit(status == false and 1 or status ~= true and status or 0) end)

local methods = getmetatable(io.stdout).__index
local read, seek, currentInput, openLines = methods.read, methods.seek, io.input, io.lines

--- Whether a line ended in a break shows only in the file's position, so a pipe is read by the byte.
local function readWithBreak(file)
   local start = seek(file)
   if start then
      local line = read(file, '*l')
      return line and seek(file) > start + #line and line .. '\n' or line
   end
   local bytes = {}
   repeat
      local byte = read(file, 1)
      bytes[#bytes + 1] = byte
   until byte == nil or byte == '\n'
   return bytes[1] and table.concat(bytes)
end

--- As in LuaJIT, the `*` of a format is optional.
function methods.read(file, format, ...)
   if format == nil then return read(file) end
   format = type(format) == 'string' and format:gsub('^%*?', '*') or format
   local value, problem, number
   if format == '*L' then
      value = readWithBreak(file)
   else
      value, problem, number = read(file, format)
   end
   if problem then return nil, problem, number end
   if value == nil or ... == nil then return value end
   return value, methods.read(file, ...)
end

local plainLines = methods.lines

function methods.lines(file, ...)
   local formats = { ... }
   if not formats[1] then return plainLines(file) end
   return function() return methods.read(file, unpack(formats)) end
end

patch('io', 'read', function(...) return methods.read(currentInput(), ...) end)

patch('io', 'lines', function(name, ...)
   if name == nil then return methods.lines(currentInput(), ...) end
   if ... == nil then return openLines(name) end
   return methods.lines(assert(io.open(name)), ...)
end)

patch('package', 'searchpath', function(name, templates, separator, replacement)
   if separator ~= '' then name = name:gsub((separator or '.'):gsub('%p', '%%%0'), replacement or '/') end
   local tried = {}
   for template in templates:gmatch('[^;]+') do
      local path = template:gsub('%?', function() return name end)
      local file = io.open(path)
      if file then return file:close() and path end
      tried[#tried + 1] = "\n\tno file '" .. path .. "'"
   end
   return nil, table.concat(tried)
end)

patch('table', 'move', function(source, first, last, to, target)
   target = target or source
   local isBackwards = to > first and to <= last and rawequal(source, target)
   for i = isBackwards and last or first, isBackwards and first or last, isBackwards and -1 or 1 do
      target[to + i - first] = source[i]
   end
   return target
end)

patch('coroutine', 'isyieldable', function() return coroutine.running() ~= nil end)

package.preload['table.new'] = function()
   return function() return {} end
end
package.preload['table.clear'] = function()
   return function(target)
      for key in pairs(target) do
         target[key] = nil
      end
   end
end

-- The class `%g` and its complement, spelt out for inside a set.
local GRAPHIC = { g = '%w%p', G = '%c \128-\255' }

local function withGraphic(pattern)
   local parts, at, setStart = {}, 1, nil
   while at <= #pattern do
      local piece = pattern:sub(at, at)
      if piece == '%' then
         piece = pattern:sub(at, at + (not setStart and pattern:sub(at + 1, at + 1) == 'b' and 3 or 1))
      elseif piece == '[' and not setStart then
         setStart = at + (pattern:sub(at + 1, at + 1) == '^' and 2 or 1) -- a `]` there is a member
      elseif piece == ']' and setStart and at > setStart then
         setStart = nil
      end
      local members = #piece == 2 and GRAPHIC[piece:sub(2)]
      parts[#parts + 1] = members and (setStart and members or '[' .. members .. ']') or piece
      at = at + #piece
   end
   return table.concat(parts)
end

local find, match, gmatch, gsub, strings = string.find, string.match, string.gmatch, string.gsub, _G.string

local function spelt(pattern)
   return type(pattern) == 'string' and find(pattern, '%%[gG]') and withGraphic(pattern) or pattern
end

function strings.find(text, pattern, start, isPlain)
   return find(text, isPlain and pattern or spelt(pattern), start, isPlain)
end
function strings.match(text, pattern, start) return match(text, spelt(pattern), start) end
function strings.gmatch(text, pattern) return gmatch(text, spelt(pattern)) end
function strings.gsub(text, pattern, replacement, count) return gsub(text, spelt(pattern), replacement, count) end
strings.gfind = strings.gmatch

local upvalues = require('threpl.call').service('upvalues')

local function addressOf(f)
   if type(f) ~= 'function' then error('function expected, got ' .. type(f)) end
   local shared = debug.getmetatable(f) -- its __tostring could give any text
   debug.setmetatable(f, nil)
   local address = rawtostring(f):match('%x+$')
   debug.setmetatable(f, shared)
   return address
end

patch('debug', 'upvalueid', function(f, index) return upvalues.identity(addressOf(f), index) end)

patch('debug', 'upvaluejoin', function(f, index, owner, ownerIndex)
   upvalues.join(addressOf(f), index, addressOf(owner), ownerIndex)
   -- The collector may have been through `f` already. What awaits a finalizer is kept for one more round.
   local anchor = getmetatable(newproxy(true))
   anchor.__gc, anchor.owner = type, owner
end)

local stream, block, used = nil, {}, 0

patch('math', 'randomseed', function(seed)
   stream, block, used = service.randomseed(seed), {}, 0
end)

patch('math', 'random', function(low, high)
   if used == #block then
      stream = stream or service.randomseed(0)
      block, used = service.draws(stream, math.min(2 * #block + 4, 512)), 0
   end
   used = used + 1
   if low == nil then return block[used] end
   if high == nil then return floor(block[used] * low) + 1 end
   return floor(block[used] * (high - low + 1)) + low
end)

local bit = {}
for name in ('tobit tohex bnot band bor bxor lshift rshift arshift rol ror bswap'):gmatch('%a+') do
   bit[name] = service[name]
end
host.replace('bit', bit)
package.loaded.bit = bit
