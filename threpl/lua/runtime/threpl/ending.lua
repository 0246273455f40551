-- What Torch7 does as it closes Lua. Here that is too late to use tensors or files, so it is done beforehand.

local finalizers = require 'threpl.finalizers'

local ending = {}

--- Waits for the workers' jobs, and gives false if it was interrupted. The threads package replaces it.
function ending.awaitJobs() return true end

--- Gives whether to be patient with the workers that are left.
function ending.finish(isPatient)
   isPatient = isPatient and ending.awaitJobs()
   finalizers.runAll()
   return isPatient
end

return ending
