-- How containers print.

local printing = {}

local function indented(module, margin) return (tostring(module):gsub('\n', '\n' .. margin)) end

--- Modules that run one after another.
function printing.chain(title, modules)
   local route, lines = { '[input' }, {}
   for i, module in ipairs(modules) do
      route[i + 1] = '(' .. i .. ')'
      lines[i] = string.format('\n  (%d): %s', i, indented(module, '  '))
   end
   return title .. ' {\n  ' .. table.concat(route, ' -> ') .. ' -> output]' .. table.concat(lines) .. '\n}'
end

--- A container whose modules run side by side.
function printing.branches(container)
   local lines = { torch.type(container) .. ' {', 'input' }
   for i, module in ipairs(container.modules) do
      local isLast = i == #container.modules
      lines[i + 2] = string.format(
         '  %s`-> (%d): %s',
         isLast and ' ' or '|',
         i,
         indented(module, isLast and '         ' or '    |    ')
      )
   end
   return table.concat(lines, '\n  ') .. '\n     ... -> output\n}'
end

return printing
