-- Some setters of the integer types read any text, as the integer that it starts with.
local function try(name, f)
   for _, kind in ipairs {'Int', 'Double'} do
      for _, text in ipairs {'missing', ' -12 apples', '7'} do
         local x = torch[kind .. 'Tensor'] {5, 6}
         print(name, kind, text, pcall(f, x, text) and x[1] .. ' ' .. x[2] or 'error')
      end
   end
end
try('maskedFill', function(x, v) x:maskedFill(torch.ByteTensor {1, 0}, v) end)
try('indexFill', function(x, v) x:indexFill(1, torch.LongTensor {2}, v) end)
try('storage fill', function(x, v) x:storage():fill(v) end)
try('storage cell', function(x, v) x:storage()[1] = v end)
try('coordinates', function(x, v) x[torch.LongStorage {2}] = v end)
try('fill', function(x, v) x:fill(v) end)
try('row', function(x, v) x[1] = v end)
try('mask', function(x, v) x[torch.ByteTensor {1, 0}] = v end)
try('part', function(x, v) x[{1}] = v end)
