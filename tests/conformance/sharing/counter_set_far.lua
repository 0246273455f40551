-- Setting a counter takes no steps, shared or not.
local counter = require('tds').AtomicCounter()
counter:set(-1e13)
print(counter:get(), counter:inc())
counter:set(1e13)
counter:set(-5)
print(counter:get())
