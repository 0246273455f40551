-- How a pool passes values by default: as copies.

return {
   save = function(value) return torch.serializeToStorage(value) end,
   load = function(storage) return torch.deserializeFromStorage(storage) end,
}
