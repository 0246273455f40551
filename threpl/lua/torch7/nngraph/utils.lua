-- `require 'nngraph.utils'`, which scripts use to tell an instance from a plain table.

local utils = { tableMaxN = table.maxn }

--- Whether a value is a table that is an instance of a Torch class. Gives the name of the class.
function utils.istorchclass(value) return type(value) == 'table' and torch.typename(value) end

--- Whether a value is a plain table.
function utils.istable(value) return torch.type(value) == 'table' end

return utils
