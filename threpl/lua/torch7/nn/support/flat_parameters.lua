-- Gathers tensors onto one storage, keeping whatever they share.

local flatten = {}

local function extentOf(x)
   local extent = 1
   for dim = 1, x:dim() do
      extent = extent + (x:size(dim) - 1) * x:stride(dim)
   end
   return extent
end

--- The tensors of each storage, in the order in which the storages are first met.
local function byStorage(tensors)
   local groups, found = {}, {}
   for i, x in ipairs(tensors) do
      if not torch.isTensor(x) or x:type() ~= tensors[1]:type() then
         error(
            string.format(
               'parameters must be tensors of one type, but number 1 is a %s and number %d a %s',
               torch.type(tensors[1]),
               i,
               torch.type(x)
            )
         )
      end
      if x:dim() > 0 then
         local key = torch.pointer(x:storage())
         if not found[key] then
            found[key] = { storage = x:storage() }
            groups[#groups + 1] = found[key]
         end
         table.insert(found[key], { index = i, tensor = x, first = x:storageOffset(), extent = extentOf(x) })
      end
   end
   return groups
end

--- Tensors with gaps, such as a matrix's columns, must fill each other's.
local function checkFilled(run)
   local used = torch.ByteTensor(run.length):zero()
   for _, member in ipairs(run) do
      local x = member.tensor
      torch.ByteTensor(used:storage(), member.first - run.first + 1, x:size(), x:stride()):fill(1)
   end
   if used:min() == 0 then error('Cannot gather tensors that are not compact: make each parameter contiguous') end
end

--- Where everything will go, without moving it: the `runs` of storage in use, each tensor's new
--- place in `offsets`, and the `count` of elements.
function flatten.plan(tensors)
   local plan = { runs = {}, offsets = {}, count = 0 }
   for _, group in ipairs(byStorage(tensors)) do
      table.sort(group, function(a, b) return a.first < b.first end)
      local run
      for _, member in ipairs(group) do
         if not run or member.first >= run.first + run.length then
            run = { storage = group.storage, first = member.first, length = 0, target = plan.count + 1 }
            table.insert(plan.runs, run)
         end
         run[#run + 1] = member
         run.length = math.max(run.length, member.first + member.extent - run.first)
         run.hasGaps = run.hasGaps or member.extent ~= member.tensor:nElement()
         plan.offsets[member.index] = run.target + member.first - run.first
         plan.count = run.target + run.length - 1
      end
   end
   for _, run in ipairs(plan.runs) do
      if run.hasGaps then checkFilled(run) end
   end
   return plan
end

--- Moves the tensors onto a new storage, and gives a vector of all of it.
function flatten.gather(tensors)
   if not tensors or #tensors == 0 then return torch.Tensor() end
   local plan, new = flatten.plan(tensors), tensors[1].new
   local flat = new(plan.count)
   for _, run in ipairs(plan.runs) do
      flat:narrow(1, run.target, run.length):copy(new(run.storage, run.first, run.length))
   end
   for i, offset in pairs(plan.offsets) do
      tensors[i]:set(flat:storage(), offset, tensors[i]:size(), tensors[i]:stride())
   end
   return flat
end

return flatten
