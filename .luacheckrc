std = 'luajit'
max_comment_line_length = 120
max_line_length = 130 -- StyLua aims at 120, and can overshoot when it joins lines
self = false
ignore = {'212/%.%.%.'} -- `lua/runtime/threpl/call.lua` explains the unused varargs
exclude_files = {'.venv', 'build'}

local TH_GLOBALS = {
   'torch', 'nn', 'nngraph', 'graph', 'optim', 'image', 'paths', 'sys', 'xlua', 'include', 'import', 'who',
   'xprint', 'xerror', 'xrequire', 'setprintlevel', 'layout', 'gnuplot', 'itorch',
   'cutorch', 'cudnn',
   string = {fields = {'split'}}, table = {fields = {'unpack'}},
}
files['threpl/lua'] = {globals = {'torch'}}
files['examples'] = {read_globals = TH_GLOBALS}
files['scripts'] = {read_globals = TH_GLOBALS}
files['tests'] = {read_globals = TH_GLOBALS}

-- Recorded cases are kept as Torch7 ran them: terse, and free with globals. Their syntax is still checked.
files['tests/conformance'] = {ignore = {'1', '2', '3', '4', '5', '6'}}
