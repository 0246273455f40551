-- Listing and clearing the user's variables, and logging what is printed.

local globals = require 'threpl.globals'
local host = require 'threpl.host'
local paths = require 'paths'
local text = require 'xlua.text'

local workspace = {}

function workspace.clear()
   for name, value in pairs(_G) do
      local isPackage = type(name) == 'string' and rawequal(package.loaded[name], value)
      -- A bundled package stays, since its classes cannot be defined twice.
      if not globals.isBuiltIn(name) and not (isPackage and host.find(name)) then
         rawset(_G, name, nil)
         if isPackage then package.loaded[name] = nil end
      end
   end
   collectgarbage()
end

function workspace.list()
   local packages, variables = {}, {}
   for name, value in pairs(_G) do
      if package.loaded[name] and name ~= '_G' then
         packages[#packages + 1] = name
      elseif not globals.isBuiltIn(name) then
         variables[name] = value
      end
   end
   table.sort(packages)
   for _, part in ipairs { '\nGlobal Libs:', packages, '\nGlobal Vars:', variables, '' } do
      text.print(part)
   end
end

function workspace.log(name, append)
   paths.mkdir(paths.dirname(name))
   local file, problem = io.open(name, append and 'a' or 'w')
   if not file then error('cannot open the log ' .. problem) end
   local write = io.write
   function io.write(...) -- luacheck: ignore 122
      file:write(...)
      file:flush()
      return write(...)
   end
   _G.print = text.print
end

return workspace
