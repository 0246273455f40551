-- `help(f)`, `? name`, and the signature of the call being typed.

local torch = require 'torch'
local call = require 'threpl.call'
local classes = require 'torch.classes'
local lookup = require 'trepl.lookup'
local paint = require 'trepl.colorize'
local printer = require 'trepl.printer'
local types = require 'threpl.types'

local describing, manual = call.service('describing'), call.service('manual')

local help = {}

local OVERVIEW = [[
threpl runs Torch7 code. Values are echoed, unless the line ends in ;

  ? torch.narrow    help on a function, method, class or package; also help(f)
  layout(x)         draw a tensor over its storage
  who()             list your variables
  _LAST, _RESULTS   the last value, and all of them
  $ ls              run a shell command
  exit              leave; so does Ctrl-D

  Tab               complete a name, a method, a package or a file
  Up, Ctrl-R        recall and search the history
  Right             take the suggestion
  Alt-Enter         add a line without running
  Ctrl-C            stop the running statement, or clear the line

Paste a tutorial as it is: prompts and printed output are taken out.
]]

local function keyOf(holder, value)
   local best
   for key, candidate in next, holder do
      if rawequal(candidate, value) and type(key) == 'string' and (not best or #key < #best) then best = key end
   end
   return best
end

local function ofMethod(family, name)
   return describing.operation(family, name) or manual.find('torch', 'x:' .. name)
end

--- The bundled package whose source defines a function, or nil.
local function packageOf(f)
   return type(f) == 'function' and debug.getinfo(f, 'S').source:match('^=%[threpl%]/([%w_]+)') or nil
end

local function ofClass(class)
   local name = class.__typename
   if types.families[class] then return describing.operation(types.families[class], 'new') end
   return manual.find(name:match('^[^.]*'), name) or manual.find(packageOf(rawget(class, '__init')) or '', name)
end

local function ofMember(owner, key, f)
   local root, short = packageOf(f) or owner:match('^[^.]*'), owner:match('[^.]*$')
   if owner == 'torch' then return manual.find('torch', 'torch.' .. key) or ofMethod('Tensor', key) end
   if owner == '_G' then return manual.find('trepl', key) end
   for _, folder in ipairs {root, owner:match('^[^.]*')} do
      local entry = manual.find(folder, owner .. '.' .. key) or manual.find(folder, short .. ':' .. key)
         or manual.find(folder, short .. '.' .. key)
      if entry then return entry end
   end
end

local function ofBundled(f, hint)
   for _, family in ipairs {'Tensor', 'Storage'} do
      for _, class in ipairs(types[family]) do
         local key = rawequal(rawget(class, hint or false), f) and hint or keyOf(class, f)
         local entry = key and ofMethod(family, key)
         if entry then return entry end
      end
   end
   local function search(name, holder)
      if type(name) ~= 'string' or type(holder) ~= 'table' or name:find('^threpl') then return nil end
      local key = rawequal(rawget(holder, hint or false), f) and hint or keyOf(holder, f)
      return key and ofMember(name, key, f) or rawequal(holder, f) and manual.find(name, name)
   end
   for name, holder in pairs(package.loaded) do
      local entry = search(name, holder)
      if entry then return entry end
   end
   for name, class in classes.all() do
      local entry = search(name, class)
      if entry then return entry end
   end
end

local function ofUsersFunction(f, name)
   local info = debug.getinfo(f, 'Su')
   if info.what == 'C' then return nil end
   local entry = info.source:sub(1, 1) == '@' and manual.of_source(info.source:sub(2), info.linedefined)
   if entry then return entry end
   local parameters = {}
   for i = 1, info.nparams or 0 do parameters[i] = debug.getlocal(f, i) end
   if info.isvararg ~= false then parameters[#parameters + 1] = '...' end
   local form = (name or 'function') .. '(' .. table.concat(parameters, ', ') .. ')'
   local summary = string.format('Defined at %s:%d.', info.short_src, info.linedefined)
   return {functions = {form}, methods = {}, summary = summary}
end

--- `name` is what the value was reached by, if that is known.
local function entryFor(value, name)
   if type(value) == 'function' then
      return ofBundled(value, name) or ofUsersFunction(value, name)
   end
   local class = getmetatable(value)
   if type(class) == 'table' and rawget(class, '__typename') then
      local init = rawget(class, '__init')
      return ofClass(class) or type(init) == 'function' and ofUsersFunction(init, class.__typename) or nil
   end
   return type(value) == 'table' and ofBundled(value) or nil
end

local function members(value)
   local names, meta = {}, debug.getmetatable(value)
   for _, holder in ipairs {value, meta and rawget(meta, '__deferred')} do
      for name in next, holder do
         if type(name) == 'string' and name:find('^%a') then names[name] = true end
      end
   end
   local lines = {''}
   for _, name in ipairs(printer.sortedKeys(names)) do
      if #lines[#lines] + #name > 77 then lines[#lines + 1] = '' end
      lines[#lines] = lines[#lines] .. ' ' .. name
   end
   return table.concat(lines, '\n') .. '\n'
end

local function show(entry, value)
   for _, forms in ipairs(entry and {entry.functions, entry.methods} or {}) do
      for _, form in ipairs(forms) do io.write(paint.cyan(form), '\n') end
   end
   if entry and entry.summary ~= '' then io.write('  ', entry.summary:gsub('\n', '\n  '), '\n') end
   local meta = getmetatable(value)
   if type(value) == 'table' and not (type(meta) == 'table' and meta.__typename) then
      io.write(members(value))
   elseif not entry then
      io.write('There is no help for this ', torch.type(value), '.\n')
   end
   io.flush()
end

local function split(text)
   local path = {}
   for key in text:gmatch('[%w_]+') do path[#path + 1] = key end
   return path
end

--- Help on a name such as `torch.narrow`, `x:narrow` or just `narrow`.
function help.named(text)
   local path = split(text)
   local value, last = path[1] and lookup.resolve(path), path[#path]
   if value == nil and path[1] and require('threpl.host').find(path[1]) then
      require(path[1])
      value = lookup.resolve(path)
   end
   local entry = value ~= nil and entryFor(value, last)
      or last and (ofMember('torch', last) or ofMethod('Storage', last))
   if value == nil and not entry then
      io.write('There is nothing called ', text, '.\n')
   else
      show(entry, value)
   end
end

function help.help(...)
   local value = ...
   if select('#', ...) == 0 then
      io.write(OVERVIEW)
   elseif type(value) == 'string' then
      help.named(value)
   else
      show(entryFor(value), value)
   end
end

--- The call forms for a path of keys, one a line.
function help.signature(path, isMethod)
   local value = lookup.resolve(path)
   local entry = value ~= nil and entryFor(value, path[#path]) or isMethod and ofMethod('Tensor', path[#path])
   if not entry then return '' end
   local preferred, other = entry.functions, entry.methods
   if isMethod then preferred, other = other, preferred end
   return table.concat(preferred[1] and preferred or other, '\n')
end

return help
