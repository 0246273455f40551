-- torch.File and its three kinds. `serialization.lua` adds the methods for objects.

local files = require('threpl.call').service('files')
local userdata = require 'threpl.userdata'
local types = require 'threpl.types'

local File = torch.newmetatable('torch.File')

local function subclass(name)
   local class
   class = torch.newmetatable('torch.' .. name, name == 'PipeFile' and 'torch.DiskFile' or 'torch.File', function(...)
      if name == 'PipeFile' then io.flush() end -- the command may write to the same terminal
      local peer = files[name](...)
      return peer and userdata.new(class, peer)
   end)
   types.kinds[class] = name
   return class
end

--- torch.DiskFile(name, [mode='r'], [quiet]): A file of numbers and objects, in mode 'r', 'w' or 'rw'.
local DiskFile = subclass('DiskFile')
--- torch.MemoryFile([charStorage], [mode='rw']): A file in memory.
local MemoryFile = subclass('MemoryFile')
--- torch.PipeFile(command, [mode='r']): A file on the output, or the input, of a shell command.
local PipeFile = subclass('PipeFile')

--- A method that calls a service and returns the file.
local function chained(service, ...)
   local fixed = { ... }
   return function(self, argument)
      if fixed[1] == nil then
         files[service](self, argument)
      else
         files[service](self, unpack(fixed))
      end
      return self
   end
end

for query, flag in pairs {
   isQuiet = 'quiet',
   isReadable = 'readable',
   isWritable = 'writable',
   isBinary = 'binary',
   isAutoSpacing = 'auto_spacing',
   hasError = 'has_error',
} do
   File[query] = function(self) return files.flag(self, flag) end
end

File.binary, File.ascii = chained('set_flag', 'binary', true), chained('set_flag', 'binary', false)
File.quiet, File.pedantic = chained('set_flag', 'quiet', true), chained('set_flag', 'quiet', false)
File.autoSpacing = chained('set_flag', 'auto_spacing', true)
File.noAutoSpacing = chained('set_flag', 'auto_spacing', false)
File.clearError = chained('set_flag', 'has_error', false)
File.synchronize, File.close = chained('synchronize'), chained('close')
File.seek, File.seekEnd = chained('seek'), chained('seek', 1, true)
File.position, File.readString, File.writeString = files.position, files.readString, files.writeString

for code, name in ipairs(types.names) do
   if types.all[code].hasArithmetic and types.all[code].memory == 'host' then
      File['read' .. name] = function(self, wanted) return files.read(self, name, wanted) end
      File['write' .. name] = function(self, value)
         local count = files.write(self, name, value)
         if type(count) == 'number' then return count end
      end
   end
end

function File:readBool() return self:readInt() == 1 end
function File:writeBool(value) self:writeInt(value and 1 or 0) end

function DiskFile.isLittleEndianCPU() return files.is_little_endian() end
function DiskFile.isBigEndianCPU() return not files.is_little_endian() end
DiskFile.littleEndianEncoding = chained('set_byte_order', '<')
DiskFile.bigEndianEncoding = chained('set_byte_order', '>')
DiskFile.nativeEndianEncoding = chained('set_byte_order', '=')
DiskFile.noBuffer = chained('set_flag', 'buffered', false)
DiskFile.longSize, MemoryFile.longSize = chained('longSize'), chained('longSize')
MemoryFile.storage = files.storage

local function status(file)
   local readable, writable = file:isReadable() and 'r' or ' ', file:isWritable() and 'w' or ' '
   return files.flag(file, 'open') and 'open' or 'closed', readable .. writable
end

function DiskFile:__tostring__()
   return string.format('torch.DiskFile on <%s> [status: %s -- mode %s]', files.flag(self, 'name'), status(self))
end

function PipeFile:__tostring__()
   return string.format('torch.PipeFile on <%s> [status: %s -- mode: %s]', files.flag(self, 'name'), status(self))
end

function MemoryFile:__tostring__() return string.format('torch.MemoryFile [status: %s -- mode: %s]', status(self)) end
