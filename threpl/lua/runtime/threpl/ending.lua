-- What Torch7 does as it closes Lua. Here that is too late to use tensors or files, so it is done beforehand.

local ending = {}

--- Waits for the workers' jobs, and gives false if it was interrupted. The threads package replaces it.
function ending.awaitJobs() return true end

local newproxy, metatableOf, setMetatable = newproxy, debug.getmetatable, debug.setmetatable
local proxies, proxyCount = setmetatable({}, { __mode = 'k' }), 0

function _G.newproxy(...)
   local proxy = newproxy(...)
   if metatableOf(proxy) then
      proxyCount = proxyCount + 1
      proxies[proxy] = proxyCount
   end
   return proxy
end

--- Runs the finalizers of scripts' own userdata: as Lua does, the newest first, and heedless of errors.
local function finalize()
   local list = {}
   for proxy in next, proxies do
      list[#list + 1] = proxy
   end
   table.sort(list, function(a, b) return proxies[a] > proxies[b] end)
   for _, proxy in ipairs(list) do
      local finalizer = rawget(metatableOf(proxy) or {}, '__gc')
      if finalizer then pcall(finalizer, proxy) end
   end
   for _, proxy in ipairs(list) do
      proxies[proxy] = nil
      if rawget(metatableOf(proxy) or {}, '__gc') then setMetatable(proxy, nil) end -- or Lua would run it again
   end
end

--- Gives whether to be patient with the workers that are left.
function ending.finish(isPatient)
   isPatient = isPatient and ending.awaitJobs()
   finalize()
   return isPatient
end

return ending
