-- `postmortem()`, `breakpoint()` and the commands at the `debug>` prompt. `shell/debugger.py` is the other half.

local errors = require 'threpl.errors'
local frames = require 'trepl.frames'
local locals = require 'trepl.locals'
local sources = require 'trepl.sources'
local variables = require 'trepl.variables'
local service = require('threpl.call').service

local descriptions, console = service('descriptions'), service('console')

local debugger = {}

-- stylua: ignore
local COMMANDS = {
   'where, w', 'list the frames',
   'up, down, u, d', 'choose the caller, or the function called; `up 2` goes further',
   'locals', 'list the locals and upvalues',
   'list, l', 'show the lines around this one',
   'step, s', 'run to the next line, also inside a call',
   'next, n', 'run to the next line of this function; Enter repeats either',
   'finish', 'run until this function has returned',
   'continue, c', 'run on; so does Ctrl-D',
   'quit, q', 'abandon the running code',
}
local getinfo, running = debug.getinfo, _G.coroutine.running

local stop -- where the prompt is: the `stack`, the `chosen` frame, and `isOver` after an error
local hooked -- while stepping, the threads that have the hook, and whether the compiler was on

local function lineOf(frame, number) return sources.around(frame.source, frame.currentline)[number or frame.currentline] end

local function describe(frame, mark)
   local text = (lineOf(frame) or ''):match('^%s*(.-)%s*$')
   io.stdout:write(mark, errors.describeFrame(frame), '\n', text ~= '' and '-> ' .. text .. '\n' or '')
end

local function choose(index)
   stop.chosen, locals.frame = index, stop.stack[index]
   describe(locals.frame, '> ')
end

local function setHook(hook, threads)
   for thread in pairs(jit and {} or threads) do -- Lua 5.1 has one for each
      if thread ~= running() then debug.sethook(thread, hook, 'l') end
   end
   _G.debug.sethook(hook, 'l')
end

--- Stops stepping.
function debugger.release()
   if not hooked then return end
   setHook(nil, hooked.threads)
   if hooked.wasCompiling then jit.on() end
   hooked = nil
end

local function userDepth()
   local depth, level = 0, 2
   while getinfo(level, '') do
      depth, level = depth + (errors.isUsers(getinfo(level, 'Sl')) and 1 or 0), level + 1
   end
   return depth
end

local pause

--- Runs on until a new line of the user's, at most `deepest` of the user's frames deep.
local function stepFrom(stack, deepest)
   local thread = stack[1].thread
   local function hook(_, line)
      if not hooked or getinfo(2, 'S').source:sub(1, 9) == '=[threpl]' then return end
      require('threpl.interrupts').poll()
      local depth = userDepth()
      local was = running() == thread and stack[#stack - depth + 1]
      if was and was.currentline == line and was.func == getinfo(2, 'f').func then return end -- back from a call
      local status = coroutine.status(thread)
      local hasLeft = status == 'dead' or status == 'suspended'
      if deepest == math.huge or hasLeft or running() == thread and depth <= deepest then pause() end
   end
   hooked = { threads = { [thread] = true, [require('threpl.host').mainThread] = true } }
   if jit then
      hooked.wasCompiling = jit.status()
      jit.off() -- compiled code calls no hooks
      jit.flush()
   end
   setHook(hook, hooked.threads)
end

--- Gives how the prompt was left.
local function converse(stack, isOver)
   local outer, outerFrame, failure = stop, locals.frame, errors.lastStack
   stop = { stack = stack, isOver = isOver }
   choose(1)
   local ok, problem = pcall(console.debug)
   frames.freeze(stack)
   local ended = stop
   stop, locals.frame, errors.lastStack = outer, outerFrame, failure
   if not ok then error(problem, 0) end
   return ended
end

function pause()
   debugger.release()
   local stack = frames.list()
   if not stack[1] then return end
   local ended = converse(stack, false)
   if ended.command == 'quit' then error('stopped in the debugger') end
   local depth = #stack - ended.chosen + 1
   local deepest = ({ step = math.huge, next = depth, finish = depth - 1 })[ended.command]
   if deepest then stepFrom(stack, deepest) end
end

--- breakpoint(): Stops here, at a `debug>` prompt. Type `help` there for its commands.
function debugger.breakpoint()
   console.expect_terminal()
   pause()
end

--- postmortem(): Opens a `debug>` prompt at the last error, with the variables as they were then.
function debugger.postmortem()
   console.expect_terminal()
   if errors.lastStack then
      converse(errors.lastStack, true)
   else
      io.stdout:write('There has been no error yet.\n')
   end
end

--- For `--debug`. A syntax error has no frames.
function debugger.afterFailure()
   if errors.lastStack then debugger.postmortem() end
end

local commands, lastStep = {}, nil

function commands.help()
   local text = "Any Lua runs here, among the chosen frame's variables. If one is named like a command, write =step."
   io.stdout:write(descriptions.wrap(text), '\n\n', descriptions.glossary(COMMANDS))
end

function commands.locals() variables.list(locals.frame.names) end

function commands.where()
   for i = #stop.stack, 1, -1 do
      describe(stop.stack[i], i == stop.chosen and '> ' or '  ')
   end
end

function commands.up(count)
   if stop.chosen == #stop.stack then return io.stdout:write('This is the outermost frame.\n') end
   choose(math.min(stop.chosen + count, #stop.stack))
end

function commands.down(count)
   if stop.chosen == 1 then return io.stdout:write('This is the innermost frame.\n') end
   choose(math.max(stop.chosen - count, 1))
end

function commands.list()
   local frame = locals.frame
   for number = frame.currentline - 5, frame.currentline + 5 do
      local text, mark = lineOf(frame, number), number == frame.currentline and '->' or ''
      if text then io.stdout:write(string.format('%4d %2s %s\n', number, mark, text)) end
   end
end

--- Gives whether the prompt is to close.
function debugger.command(name, count)
   if name == 'again' and (stop.isOver or not lastStep) then return false end
   name = name == 'again' and lastStep or name
   lastStep = (name == 'step' or name == 'next') and name or nil
   if commands[name] then
      commands[name](count)
   elseif stop.isOver and name ~= 'continue' and name ~= 'quit' then
      io.stdout:write('Failed code cannot run on. To step through it, put breakpoint() in it.\n')
   else
      stop.command = name
   end
   return stop.command ~= nil
end

return debugger
