-- What torch.save does with open files, groups and datasets, which data loaders keep as fields.
-- Only names are saved. A copy opens the file again, for reading, when it is first used.

local service = require('threpl.call').service('hdf5')

local saving = {}

--- Torch would otherwise take the methods `write` and `read` for the way to save these classes.
function saving.byName(class)
   function class:__write(file)
      file:writeObject { _filename = self._filename, _path = self._path, _rootGroup = self._rootGroup }
   end
   function class:__read(file)
      for key, value in pairs(file:readObject()) do
         self[key] = value
      end
   end
end

--- What Python has open for a group or a dataset.
function saving.nodeOf(object)
   object._node = object._node or service.child(service.open_file(object._filename, 'r'), object._path)
   return object._node
end

return saving
