-- `cjson.safe`: like cjson, but `encode` and `decode` give nil and a message instead of raising an error.

local function guarded(convert)
   return function(value)
      local ok, result = pcall(convert, value)
      if ok then return result end
      return nil, (tostring(result):gsub('^[^\n]-:%d+: ', '', 1))
   end
end

local function new()
   local safe = require('cjson').new()
   safe.new, safe.encode, safe.decode = new, guarded(safe.encode), guarded(safe.decode)
   return safe
end

return new()
