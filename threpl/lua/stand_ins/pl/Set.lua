-- Set([list])
-- Penlight's set: a table whose members are keys. `+`, `*`, `-`, `^` and `<` work on two of them.

local Map = require 'pl.Map'
local class = require 'pl.class'
local tablex = require 'pl.tablex'
local utils = require 'pl.utils'

local Set = class(Map, nil, utils.stdmt.Set)

-- Indexing tests membership, so the functions are called as `Set.len(s)`.
Set.__index = nil
Set.values, Set.union, Set.intersection = tablex.keys, tablex.union, tablex.intersection

local function isKeyed(value) return getmetatable(value) == Set or getmetatable(value) == Map end

local function promoted(value) return isKeyed(value) and value or { [value] = true } end

function Set:_init(members)
   for _, member in ipairs(isKeyed(members) and tablex.keys(members) or members or {}) do
      self[member] = true
   end
end

--- The Set of `f(member)`.
function Set.map(set, f, ...) return Set(tablex.keys(set):map(f, ...)) end

--- The members of `a` that are not in `b`.
function Set.difference(a, b) return tablex.difference(a, b) end

--- The members that are in just one of the two.
function Set.symmetric_difference(a, b) return tablex.difference(a, b, true) end

--- Whether there are no members.
function Set.isempty(set) return next(set) == nil end

--- Whether every member of `a` is in `b`.
function Set.issubset(a, b) return next(tablex.difference(a, b)) == nil end

--- Whether the two share no member.
function Set.isdisjoint(a, b) return next(tablex.intersection(a, b)) == nil end

Set.__mul, Set.__pow, Set.__lt = Set.intersection, Set.symmetric_difference, Set.issubset

function Set.__add(a, b) return tablex.union(a, promoted(b)) end
function Set.__sub(a, b) return tablex.difference(a, promoted(b)) end
function Set.__eq(a, b) return next(tablex.difference(a, b, true)) == nil end
function Set.__tostring(set) return '[' .. tablex.keys(set):join(',') .. ']' end

return Set
