-- Functions in `.t7` files: their code, and their upvalues.

local classes = require 'torch.classes'

local closures = {}

--- The upvalue through which loops at the prompt look for Ctrl-C. It is saved as nil, which turns
--- the check off, so that the function also runs in Torch7.
closures.POLL = '__threpl_poll'

-- threpl's own functions cannot be dumped, since they lead to Python. They are saved as source text
-- that calls them by name, which Torch7 loads just as well.
local BY_NAME = {
   package = 'return require(%q)[%q](...)',
   class = 'return torch.getmetatable(%q)[%q](...)',
}
local PACKAGES = {'_G', 'torch', 'nn', 'nngraph', 'optim', 'image', 'paths', 'sys', 'xlua', 'math', 'string', 'table'}

local function keyOf(holder, f)
   for key, value in next, holder do
      if rawequal(value, f) and type(key) == 'string' and key:find('^[%w_]+$') then return key end
   end
end

local function callByName(f)
   local source = debug.getinfo(f, 'S').source
   if source ~= '=[C]' and source:sub(1, 9) ~= '=[threpl]' then return nil end
   for _, name in ipairs(PACKAGES) do
      local key = type(package.loaded[name]) == 'table' and keyOf(package.loaded[name], f)
      -- A script's own global may hold the function, but will not exist where the file is read.
      if key and (name ~= '_G' or require('threpl.host').private[key]) then return BY_NAME.package:format(name, key) end
   end
   for name, class in classes.all() do
      local key = keyOf(class, f)
      if key then return BY_NAME.class:format(name, key) end
   end
end

function closures.isWritable(f)
   return pcall(string.dump, f) or callByName(f) ~= nil
end

--- The code to save, the list of upvalues, and their names. `ids` numbers the upvalues that closures share.
function closures.dump(f, ids)
   local call = callByName(f)
   if call then return call, {}, '' end
   local upvalues, names = {}, {}
   for i = 1, debug.getinfo(f, 'u').nups do
      local name, value = debug.getupvalue(f, i)
      upvalues[i], names[i] = {name = name}, name
      if name ~= closures.POLL then
         local cell = debug.upvalueid and debug.upvalueid(f, i)
         if cell and not ids[cell] then
            ids.count = (ids.count or 0) + 1
            ids[cell] = ids.count
         end
         upvalues[i].id, upvalues[i].value = cell and ids[cell], value
      end
   end
   return string.dump(f), upvalues, table.concat(names, ' ')
end

local function findByName(code)
   local name, key = code:match('^return require%("([%w_]+)"%)%["([%w_]+)"%]%(%.%.%.%)$')
   if name then return require(name)[key] end
   name, key = code:match('^return torch%.getmetatable%("([%w_.]+)"%)%["([%w_]+)"%]%(%.%.%.%)$')
   local class = name and require('torch.substitutes').resolve(name)
   return class and class[key]
end

--- The function, or nil if its bytecode is from another build of Lua.
function closures.load(code)
   local known = findByName(code)
   if known then return known end
   local f = loadstring(code)
   return f and setfenv(f, _G)
end

--- `named` tells today's entries of name, id and value from the plain values of older files.
function closures.restore(f, upvalues, named, owners)
   if f == nil or type(upvalues) ~= 'table' then return end
   for i = 1, math.min(debug.getinfo(f, 'u').nups, table.maxn(upvalues)) do
      local entry = upvalues[i]
      if not named then
         debug.setupvalue(f, i, entry)
      elseif type(entry) == 'table' then
         debug.setupvalue(f, i, entry.name == closures.POLL and closures.poll or entry.value)
         local owner = entry.id and owners[entry.id]
         if owner and debug.upvaluejoin then
            debug.upvaluejoin(f, i, owner.f, owner.index)
         elseif type(entry.id) == 'number' and entry.id == entry.id then
            owners[entry.id] = {f = f, index = i}
         end
      end
   end
end

return closures
