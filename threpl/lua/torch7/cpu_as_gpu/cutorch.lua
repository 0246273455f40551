-- `cutorch` under --cpu-as-gpu. There is one device, the CPU, which answers to any number.

require 'cpu_as_gpu.tensors'
require 'cpu_as_gpu.operands'

local cutorch = { hasHalf = true, magma = true, driverVersion = 8000 }
rawset(_G, 'cutorch', cutorch)

-- Scripts only report it, or pick the device with the most.
local NOMINAL_MEMORY = 2 ^ 34

local device, stream, streams = 1, 0, 0

local function whole(value, what, least)
   local number = tonumber(value)
   if number and number >= least and number % 1 == 0 then return number end
   error(string.format('invalid %s %s: expected a whole number from %d up', what, tostring(value), least))
end

function cutorch.setDevice(number) device = whole(number, 'device', 1) end
function cutorch.getDevice() return device end
function cutorch.setStream(number) stream = whole(number, 'stream', 0) end
function cutorch.setDefaultStream() stream = 0 end
function cutorch.getStream() return stream end
function cutorch.reserveStreams(count) streams = math.max(streams, whole(count, 'number of streams', 0)) end
function cutorch.getNumStreams() return streams end
function cutorch.getMemoryUsage() return NOMINAL_MEMORY, NOMINAL_MEMORY end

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

--- The device's name, and nominal figures for the rest.
function cutorch.getDeviceProperties()
   return {
      name = 'CPU (threpl --cpu-as-gpu)',
      major = 5,
      minor = 0,
      multiProcessorCount = torch.getnumthreads(),
      totalGlobalMem = NOMINAL_MEMORY,
      freeGlobalMem = NOMINAL_MEMORY,
      warpSize = 32,
      maxThreadsPerBlock = 1024,
   }
end

for name, answer in pairs {
   getDeviceCount = 1,
   getDriverVersion = cutorch.driverVersion,
   getRuntimeVersion = cutorch.driverVersion,
   hasHalfInstructions = false,
   hasFastHalfInstructions = false,
   isCachingAllocatorEnabled = false,
   getPeerToPeerAccess = true,
   getKernelPeerToPeerAccess = false,
} do
   cutorch[name] = function() return answer end
end

-- Every operation has finished by the time that it returns, so there is nothing to wait for or to tune.
for name in
   ([[synchronize synchronizeAll streamSynchronize streamWaitFor streamWaitForMultiDevice streamBarrier
   streamBarrierMultiDevice deviceReset setHeapTracking setPeerToPeerAccess setKernelPeerToPeerAccess
   reserveBlasHandles setBlasHandle]]):gmatch('%a+')
do
   cutorch[name] = function() end
end

-- All tensors draw from one stream, so the GPU's seed is the CPU's.
function cutorch.manualSeed(seed) torch.manualSeed(seed) end
function cutorch.seed() return torch.seed() end
function cutorch.initialSeed() return torch.initialSeed() end
function cutorch.getRNGState() return torch.getRNGState() end
function cutorch.setRNGState(state) torch.setRNGState(state) end
cutorch.manualSeedAll, cutorch.seedAll = cutorch.manualSeed, cutorch.seed

for _, element in ipairs { '', 'Float', 'Double', 'Half', 'Int', 'Long', 'Byte' } do
   local class = torch[(element == 'Float' and '' or 'Cuda') .. element .. 'Tensor']
   cutorch['createCudaHost' .. element .. 'Tensor'] = function(...)
      local sizes = torch.isStorage((...)) and ... or torch.LongStorage { ... }
      return class():resize(sizes)
   end
end

return cutorch
