-- xlua.Profiler([mode], [verbose])
-- A set of named stopwatches, for real and processor time.

local sys = require 'sys'

local Profiler = {}

local function eventOf(profiler, name)
   return profiler.events[name] or error(string.format("the profiler has no '%s': start it first", tostring(name)))
end

local function reading(field, clock)
   return function(profiler, name, divider)
      local event = eventOf(profiler, name)
      event[field .. 'd'] = (clock() - event[field]) / (divider or 1)
      return event[field .. 'd']
   end
end

--- Starts or restarts a stopwatch. With 'fps', the report also gives its rate.
function Profiler:start(name, unit)
   local event = self.events[name] or { name = name }
   if not self.events[name] then
      self.events[name], self.list[#self.list + 1] = event, event
   end
   event.fps = event.fps or unit == 'fps' or nil
   event.cpu, event.real = os.clock(), sys.clock()
   if self.verbose then
      io.write('<', name, '>')
      io.flush()
   end
end

--- Records and gives the processor time since the start, over an optional divider.
Profiler.cpu = reading('cpu', os.clock)

--- Records and gives the real time since the start, over an optional divider.
Profiler.real = reading('real', sys.clock)

--- Records and gives both the real and the processor time.
function Profiler:lap(name, divider)
   local real, cpu = self:real(name, divider), self:cpu(name, divider)
   if self.verbose then
      io.write('\r')
      self:print(name)
   end
   return real, cpu
end

--- Notes a colour for a stopwatch.
function Profiler:setColor(name, color) eventOf(self, name).color = color end

--- One stopwatch's last lap, as text.
function Profiler:format(name)
   local event = eventOf(self, name)
   return ('$ real | cpu: %f | %f <%s>'):format(event.reald or -1, event.cpud or -1, name)
end

--- Every stopwatch's last lap, as text.
function Profiler:formatAll()
   local lines = { '$ profiler report:' }
   for i, event in ipairs(self.list) do
      local rate = event.fps and event.reald and (' = %f fps'):format(1 / event.reald) or ''
      lines[i + 1] = ('$ real %f | cpu %f <%s>%s'):format(event.reald or -1, event.cpud or -1, event.name, rate)
   end
   return table.concat(lines, '\n')
end

--- Prints one stopwatch's last lap.
function Profiler:print(name)
   if not self.off then print(self:format(name)) end
end

--- Prints every stopwatch's last lap.
function Profiler:printAll()
   if not self.off then print(self:formatAll()) end
end

return function(mode, verbose)
   return setmetatable(
      { events = {}, list = {}, off = mode == 'off', verbose = verbose or false },
      { __index = Profiler }
   )
end
