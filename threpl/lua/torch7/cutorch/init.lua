-- The `cutorch` package. One device does the work, and answers to any number.

require 'cutorch.tensors'
local service = require('threpl.call').service('cutorch')

local cutorch = { hasHalf = true, magma = true, driverVersion = 8000, CudaHostAllocator = torch.Allocator() }
rawset(_G, 'cutorch', cutorch)
require('threpl.memory').keepBudgetSmall()

local count, device = service.gpu_count(), 1

local function whole(value, what, least)
   local number = tonumber(value)
   if number and number >= least and number % 1 == 0 then return number end
   error(string.format('invalid %s %s: expected a whole number from %d up', what, tostring(value), least))
end

--- The number of GPUs that THREPL_GPU_COUNT gives, or 1.
function cutorch.getDeviceCount() return count end

--- Notes a device's number. Whatever it is, the same device does the work.
function cutorch.setDevice(number) device = whole(number, 'device', 1) end

--- The number that was last given to setDevice.
function cutorch.getDevice() return device end

--- Calls a function with another device selected, and returns its results.
function cutorch.withDevice(number, f)
   local previous = device
   local function restore(ok, ...)
      device = previous
      if not ok then error(..., 0) end
      return ...
   end
   cutorch.setDevice(number)
   return restore(pcall(f))
end

--- Waits until the device has finished its work, as a timing needs.
function cutorch.synchronize() service.synchronize() end
cutorch.synchronizeAll, cutorch.streamSynchronize = cutorch.synchronize, cutorch.synchronize

--- The bytes of the device's memory that are free, and all of them.
function cutorch.getMemoryUsage() return service.memory() end

local NOMINAL_PROPERTIES = {
   canMapHostMemory = 1,
   clockRate = 0,
   computeMode = 0,
   deviceOverlap = 1,
   integrated = 0,
   maxThreadsPerBlock = 1024,
   sharedMemPerBlock = 49152,
   warpSize = 32,
}

--- A table with the device's name, compute capability, processors and memory.
function cutorch.getDeviceProperties()
   local properties = service.properties()
   for name, value in pairs(NOMINAL_PROPERTIES) do
      properties[name] = properties[name] or value
   end
   properties.freeGlobalMem, properties.totalGlobalMem = service.memory()
   return properties
end

for name, answer in pairs {
   getDriverVersion = cutorch.driverVersion,
   getRuntimeVersion = cutorch.driverVersion,
   hasHalfInstructions = false,
   hasFastHalfInstructions = false,
   isCachingAllocatorEnabled = true,
   getPeerToPeerAccess = true,
   getKernelPeerToPeerAccess = false,
   isManaged = false,
} do
   cutorch[name] = function() return answer end
end

-- Work is done in the order in which it is asked for, so a stream or a handle is only a number.
for _, noun in ipairs { 'Stream', 'BlasHandle' } do
   local chosen, reserved = noun == 'Stream' and 0 or 1, 0
   cutorch['set' .. noun] = function(number) chosen = whole(number, noun:lower(), 0) end
   cutorch['get' .. noun] = function() return chosen end
   cutorch['reserve' .. noun .. 's'] = function(number) reserved = math.max(reserved, whole(number, 'count', 0)) end
   cutorch['getNum' .. noun .. 's'] = function() return reserved end
end

function cutorch.setDefaultStream() cutorch.setStream(0) end

for name in
   ([[streamWaitFor streamWaitForMultiDevice streamBarrier streamBarrierMultiDevice deviceReset setHeapTracking
   setPeerToPeerAccess setKernelPeerToPeerAccess getState]]):gmatch('%a+')
do
   cutorch[name] = function() end
end

local Event = torch.class('cutorch.Event')

function Event:waitOn() end

--- Restarts the device's random stream from a seed. The host's stream is left alone.
function cutorch.manualSeed(seed) service.manual_seed(seed) end

--- Restarts the device's random stream from a fresh seed, and returns it.
function cutorch.seed() return service.seed() end

--- The seed that the device's stream started from.
function cutorch.initialSeed() return service.initial_seed() end

--- The state of the device's stream, as a ByteTensor.
function cutorch.getRNGState() return service.get_state() end

--- Returns the device's stream to a saved state.
function cutorch.setRNGState(state) service.set_state(state) end

cutorch.manualSeedAll, cutorch.seedAll = cutorch.manualSeed, cutorch.seed

for _, element in ipairs { 'Float', 'Double', 'Half', 'Int', 'Long', 'Byte' } do
   cutorch['createCudaHost' .. element .. 'Tensor'] = function(...)
      return torch[element .. 'Tensor']():resize(torch.isStorage((...)) and ... or torch.LongStorage { ... })
   end
end
--- cutorch.createCudaHostTensor(sizes...): An ordinary FloatTensor.
cutorch.createCudaHostTensor = cutorch.createCudaHostFloatTensor

return cutorch
