-- The element types and their classes. `core/dtypes.py` declares them, and a type's place in the list is its *code*.
--
-- A record has a `name` such as 'Float', a `width` in bytes, `isFloat`, `hasArithmetic`, the `method` that converts
-- to it, the `lowest` and `highest` of an integer type, the `cType` of an element, where its `memory` is, and the codes
-- of its `accumulator`, and of the `indexType` and `maskType` that go with it.

local types = {
   all = require('threpl.host').types,
   -- The class tables, by code. They exist before anything else so that handles can refer to them.
   Tensor = {},
   Storage = {},
   -- What an argument of each class is called in a signature, by class table.
   kinds = {},
   -- 'Tensor' or 'Storage', by class table.
   families = {},
   -- The code of each tensor type that scripts can see, by its full name.
   codes = {},
   -- The set of the classes' own handlers of subscripts, which scripts may replace.
   ownHooks = {},
}

for code, record in ipairs(types.all) do
   for _, family in ipairs { 'Tensor', 'Storage' } do
      local class = {}
      types[family][code], types.kinds[class], types.families[class] = class, record.name .. family, family
   end
   types[record.name:upper()] = code -- such as types.FLOAT
end

--- One field of every record, by code. Compiled code reads it in one step.
function types.column(field)
   local values = {}
   for code, record in ipairs(types.all) do
      values[code] = record[field]
   end
   return values
end

types.names, types.widths, types.isFloat = types.column('name'), types.column('width'), types.column('isFloat')

--- By code, whether a type passes a test.
local function those(test)
   local passes = {}
   for code, record in ipairs(types.all) do
      passes[code] = test(record)
   end
   return passes
end

--- Whether the FFI reads an element as its value. C has no type for a float of 16 bits.
types.isNumber = those(function(record) return not record.isFloat or record.width >= 4 end)
--- Whether the elements are like those of a LongTensor, and of a ByteTensor.
types.holdsIndices = those(function(record) return record.cType == types.all[types.LONG].cType end)
types.holdsFlags = those(function(record) return record.cType == types.all[types.BYTE].cType end)
--- Whether Lua may allocate, read and write the elements. Under --cpu-as-gpu, cutorch adds its types.
types.isReachable = those(function(record) return record.memory == 'host' end)

return types
