-- nngraph.JustElement()
-- Takes the entry out of a table of one.

local JustElement, parent = torch.class('nngraph.JustElement', 'nn.Module')

function JustElement:__init()
   parent.__init(self)
   self.gradInput = {}
end

function JustElement:updateOutput(input)
   if torch.type(input) ~= 'table' or #input ~= 1 then error('expecting a table of one element') end
   self.output = input[1]
   return input[1]
end

function JustElement:updateGradInput(_, gradOutput)
   self.gradInput = { gradOutput }
   return self.gradInput
end

-- Its output and gradient belong to its neighbours, and must not be emptied.
function JustElement:clearState() return require('nn').utils.release(self, 'output', 'gradInput') end
