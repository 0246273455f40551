-- The `%` operator on strings, and the `$name` substitution that it shares with templates.

local format = {}

--- In one pass, so that a value with a `$` in it stays as it is.
function format.substitute(template, values, isStrict)
   local behaviour = getmetatable(values)
   local isCallable = type(values) == 'function' or behaviour and behaviour.__call
   return (
      template:gsub('%$({?)([%w_]+)(}?)', function(opening, name, closing)
         if opening ~= '' and closing == '' then return nil end
         local value
         if isCallable then
            value = values(name)
         else
            value = values[name]
         end
         if value == nil and isCallable then return nil end
         if value == nil and isStrict then error('not present in table ' .. name) end
         return (value == nil and name or _G.tostring(value)) .. (opening == '' and closing or '')
      end)
   )
end

function format.apply(template, values)
   if type(template) ~= 'string' then error('attempt to perform arithmetic on a string value') end
   if values == nil then return template end
   local isPlain = type(values) == 'table' and getmetatable(values) == nil
   if type(values) == 'function' or isPlain and #values == 0 then return format.substitute(template, values) end
   if isPlain then return string.format(template, unpack(values, 1, table.maxn(values))) end
   return string.format(template, values)
end

return format
