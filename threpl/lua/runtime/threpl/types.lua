-- The element types, by the codes that Python uses for them, and their classes.

local types = {
   names = { 'Byte', 'Char', 'Short', 'Int', 'Long', 'Half', 'Float', 'Double' },
   BYTE = 1,
   LONG = 5,
   HALF = 6,
   FLOAT = 7,
   DOUBLE = 8,
   widths = { 1, 1, 2, 4, 8, 2, 4, 8 },
   -- The class tables. They exist before anything else so that handles can refer to them.
   Tensor = {},
   Storage = {},
   -- What an argument of each class is called in a signature, by class table.
   kinds = {},
   -- 'Tensor' or 'Storage', by class table.
   families = {},
   -- The code of each tensor type, by its full name.
   codes = {},
   -- The set of the classes' own handlers of subscripts, which scripts may replace.
   ownHooks = {},
}

for code, name in ipairs(types.names) do
   for _, family in ipairs { 'Tensor', 'Storage' } do
      local class = {}
      types[family][code], types.kinds[class], types.families[class] = class, name .. family, family
   end
   types.codes['torch.' .. name .. 'Tensor'] = code
end

return types
