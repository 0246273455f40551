-- The picture behind `ConfusionMatrix:render`.

local image = require 'image'

local LETTER_WIDTH, LETTER_HEIGHT = 6, 8
local GRID = 0.1
local WHITE, BLACK, BLUE = { 255, 255, 255 }, { 0, 0, 0 }, { 150, 170, 255 }

local function pixels(value, role, least)
   if type(value) == 'number' and value >= least and value < math.huge then return math.floor(value) end
   error(('optim.ConfusionMatrix: %s should be a number from %d up, got %s'):format(role, least, tostring(value)))
end

local function ranked(merits)
   local order = {}
   for class = 1, #merits do
      order[class] = class
   end
   table.sort(order, function(a, b) return merits[a] > merits[b] or merits[a] == merits[b] and a < b end)
   return order
end

return function(matrix, sortmode, block, legendWidth)
   block, legendWidth = pixels(block, 'block', 1), pixels(legendWidth, 'legendwidth', 0)
   local counts = matrix.mat:double()
   local examples = counts:sum(2)
   local shares = torch.cdiv(counts, torch.cmax(examples, 1):expandAs(counts))
   local merits = sortmode == 'score' and shares:diag()
      or sortmode == 'occurrence' and examples:view(-1)
      or error("optim.ConfusionMatrix: the sort mode should be 'score' or 'occurrence', got " .. tostring(sortmode))
   local order = ranked(merits:totable())
   shares = shares:index(1, torch.LongTensor(order)):index(2, torch.LongTensor(order))

   local side = #order * block
   local cells = shares:view(#order, 1, #order, 1):repeatTensor(1, block, 1, block)
   if block > 2 then
      cells:select(2, block):fill(GRID)
      cells:select(4, block):fill(GRID)
   end
   local picture = torch.FloatTensor(3, side, side + legendWidth):zero()
   picture:narrow(3, 1, side):copy(cells:view(1, side, side):expand(3, side, side))

   local function write(text, x, row, colour)
      local y = (row - 1) * block + math.floor((block - LETTER_HEIGHT) / 2)
      image.drawText(picture, text, math.floor(x), y, { color = colour, wrap = false, inplace = true })
   end
   for row, class in ipairs(block >= LETTER_HEIGHT and order or {}) do
      for column, share in ipairs(block > 3 * LETTER_WIDTH and shares[row]:totable() or {}) do
         local text = ('%.0f'):format(100 * share)
         write(text, (column - 0.5) * block - #text * LETTER_WIDTH / 2, row, share > 0.5 and BLACK or WHITE)
      end
      write(('%5.1f%%'):format(100 * examples[class][1] / math.max(examples:sum(), 1)), side + LETTER_WIDTH, row, BLUE)
      write(tostring(matrix.classes and matrix.classes[class] or class), side + 9 * LETTER_WIDTH, row, WHITE)
   end
   return picture:type(torch.getdefaulttensortype())
end
