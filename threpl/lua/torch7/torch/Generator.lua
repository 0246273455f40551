-- torch.Generator()
-- A random stream of its own, to pass as the first argument of torch.rand and the like.

local userdata = require 'threpl.userdata'
local generators = require('threpl.call').service('generators')
local types = require 'threpl.types'

local STATE_BYTES = 5048

local Generator
local function new() return userdata.new(Generator, generators.new_generator()) end
Generator = torch.newmetatable('torch.Generator', nil, new, nil, new)
types.kinds[Generator] = 'Generator'

function Generator:write(file) file:writeByte(torch.getRNGState(self):storage()) end

function Generator:read(file) torch.setRNGState(self, torch.ByteTensor(file:readByte(STATE_BYTES))) end

local default = userdata.new(Generator, generators.default_generator())

--- Operations and shortcuts are bound to the session's one generator, so the new default trades places with it.
local function setDefault(generator)
   if getmetatable(generator) ~= Generator then
      error('torch._gen must be a torch.Generator, not a ' .. torch.type(generator))
   end
   local peers = userdata.peers
   generators.exchange(default, generator)
   peers[default], peers[generator], default = peers[generator], peers[default], generator
end

-- `torch._gen` is kept out of the table, so that an assignment is noticed.
local behaviour = getmetatable(torch)
local lookUp = behaviour.__index
function behaviour.__index(_, name) return name == '_gen' and default or lookUp(torch, name) end

function behaviour.__newindex(_, name, value)
   if name == '_gen' then return setDefault(value) end
   rawset(torch, name, value)
end

--- Prepares a vector of probabilities for many draws by torch.multinomialAlias.
function torch.multinomialAliasSetup(probabilities, state)
   if type(state) == 'table' and state[1] then
      torch.multinomialAliasSetup_(probabilities, state[1], state[2])
      return state
   end
   state = type(state) == 'table' and state or {}
   state[1], state[2] = torch.multinomialAliasSetup_(probabilities)
   return state
end

--- Fills a LongTensor with draws from what torch.multinomialAliasSetup prepared.
function torch.multinomialAlias(output, state)
   if type(state) ~= 'table' then error('expected the table that torch.multinomialAliasSetup gave') end
   return torch.DoubleTensor.multinomialAlias_(output, state[1], state[2])
end
