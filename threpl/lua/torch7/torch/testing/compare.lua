-- Deep comparison within a tolerance. Each function gives whether two values are alike, and a
-- sentence that explains that verdict to a test that wanted the other.

local compare = {}

local function sizesOf(tensor) return tensor:dim() == 0 and 'empty' or table.concat(tensor:size():totable(), 'x') end

local function differ(noun, aspect, a, b)
   return false, ('The %s have different %s (%s and %s)'):format(noun, aspect, a, b)
end

local function elements(noun, a, b, tolerance)
   local gap = 0
   if a:dim() > 0 then
      if not a.abs then
         a, b = a:double(), b:double()
      end -- the narrow types would wrap
      local gaps = a:clone():add(-1, b):abs()
      gap = gaps:max()
      -- Equal infinities differ by NaN.
      if gap ~= gap then gap = gaps:maskedFill(a:eq(b), 0):max() end
   end
   local alike = gap >= 0 and gap <= tolerance
   local violated = noun .. (alike and 'NE' or 'EQ')
   return alike, ('%s(==) violation: max diff=%s, tolerance=%s'):format(violated, tostring(gap), tolerance)
end

function compare.tensors(a, b, tolerance, anyShape)
   if not anyShape and a:dim() ~= b:dim() then return differ('tensors', 'dimensions', sizesOf(a), sizesOf(b)) end
   if a:type() ~= b:type() then return differ('tensors', 'types', a:type(), b:type()) end
   if a:nElement() ~= b:nElement() or not anyShape and not a:isSameSizeAs(b) then
      return differ('tensors', 'sizes', sizesOf(a), sizesOf(b))
   end
   return elements('Tensor', a, b, tolerance)
end

local function storages(a, b, tolerance)
   if a:size() ~= b:size() then return differ('storages', 'sizes', a:size(), b:size()) end
   if torch.type(a) ~= torch.type(b) then return differ('storages', 'types', torch.type(a), torch.type(b)) end
   local Tensor = torch.getconstructortable((torch.type(a):gsub('Storage', 'Tensor')))
   return elements('Storage', Tensor(a), Tensor(b), tolerance)
end

local function scalars(a, b, tolerance)
   local alike, note = a == b, ''
   if type(a) == 'number' then
      alike = alike or math.abs(a - b) <= tolerance
      a, b, note = tostring(a), tostring(b), tolerance > 0 and ' with tolerance=' .. tolerance or ''
   else
      a, b = ('%s (%s)'):format(tostring(a), type(a)), ('%s (%s)'):format(tostring(b), type(b))
   end
   return alike, (alike and 'NE failed: %s == %s%s' or 'EQ failed: %s ~= %s%s'):format(a, b, note)
end

local function absent(place, lacking, value, having)
   return false, ('Entry %s missing in %s table (is %s in %s)'):format(place, lacking, tostring(value), having)
end

--- Level by level, so that the shallowest difference is the one reported.
local function tables(first, second, tolerance)
   local pending, met = { { first, second, '' } }, {}
   local function schedule(a, b, prefix)
      met[a] = met[a] or {}
      if not met[a][b] then
         met[a][b], pending[#pending + 1] = true, { a, b, prefix }
      end
   end
   for _, pair in ipairs(pending) do
      local a, b, prefix = unpack(pair)
      for key, value in pairs(a) do
         local place, other = prefix .. tostring(key), b[key]
         if other == nil then return absent(place, 'second', value, 'first') end
         if type(value) == 'table' and type(other) == 'table' then
            schedule(value, other, place .. '.')
         else
            local alike, reason = compare.values(value, other, tolerance)
            if not alike then return false, ('At table location %s: %s'):format(place, reason) end
         end
      end
      for key, value in pairs(b) do
         if a[key] == nil then return absent(prefix .. tostring(key), 'first', value, 'second') end
      end
   end
   return true, 'The tables are equal'
end

local function familyOf(value)
   if type(value) ~= 'userdata' then return type(value) end
   return torch.isTensor(value) and 'tensor' or torch.isStorage(value) and 'storage' or 'userdata'
end

local BY_FAMILY = { table = tables, tensor = compare.tensors, storage = storages }

function compare.values(a, b, tolerance)
   local family = familyOf(a)
   if family == familyOf(b) then return (BY_FAMILY[family] or scalars)(a, b, tolerance) end
   return false, ('EQ failed: values have different types (first: %s, second: %s)'):format(torch.type(a), torch.type(b))
end

return compare
