-- Map([entries])
-- Penlight's table with methods. A plain table that is passed in becomes the Map.

local List = require 'pl.List'
local class = require 'pl.class'
local tablex = require 'pl.tablex'
local stdmt = require('pl.utils').stdmt

local Map = class(nil, nil, stdmt.Map)

Map.keys, Map.values, Map.len, Map.update = tablex.keys, tablex.values, tablex.size, tablex.update
Map.iter, Map.get = pairs, rawget

function Map:_init(entries)
   local kind = getmetatable(entries)
   return (kind == Map or kind == stdmt.Set) and tablex.update(self, entries) or entries
end

--- Stores a value, or removes it if nil.
function Map:set(key, value) self[key] = value end

--- The value of a key, which is first set to `default` if it has none.
function Map:setdefault(key, default)
   if rawget(self, key) == nil then self:set(key, default) end
   return self[key]
end

--- A List of the values of these keys.
function Map:getvalues(keys) return setmetatable(tablex.index_by(self, keys), List) end

--- A List of {key, value} pairs, in the order of the keys.
function Map:items()
   return tablex.keys(self):sort():map(function(key) return List { key, self[key] } end)
end

function Map.__eq(a, b) return tablex.deepcompare(a, b, true) end
function Map:__tostring() return require('pl.pretty').write(self, '') end

return Map
