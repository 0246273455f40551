-- The plot behind `Logger:plot`.

local service = require('threpl.pictures').gnuplot
require 'gnuplot' -- scripts count on the global being there afterwards

-- Kept apart from the loggers and their columns, which are the script's to read and to save.
local plotters, copies = setmetatable({}, { __mode = 'k' }), setmetatable({}, { __mode = 'k' })

--- A column as a tensor. Only what has changed is stored, since a plot may follow each of thousands of rows.
local function tensorOf(column)
   local copy = copies[column] or { seen = {}, values = torch.DoubleTensor(1) }
   local seen, values = copy.seen, copy.values
   copies[column] = copy
   if values:size(1) < #column then values:resize(2 * #column) end
   for i = 1, #column do
      if seen[i] ~= column[i] then
         seen[i], values[i] = column[i], tonumber(column[i]) or 0 / 0
      end
   end
   return values:narrow(1, 1, #column)
end

local function draw(plotter, logger, curves)
   service.logscale(plotter, logger.logscale)
   service.plot(plotter, curves)
   if logger.plotRawCmd then service.raw(plotter, logger.plotRawCmd) end
end

local function newPlotter(logger, path)
   local plotter = service.plotter()
   if path then service.log_to(plotter, path) end
   service.label(plotter, 'title', logger.name)
   service.raw(plotter, 'set grid')
   return plotter
end

return function(logger, keys)
   local curves = {}
   for _, key in ipairs(keys) do
      local column, label = logger.symbols[key], tostring(logger.names[key])
      if #column > 1 and (tonumber(column[1]) or tonumber(column[#column])) then
         -- A style may be given by the name of a column that is known by its number.
         for _, style in ipairs(logger.styles[label] or logger.styles[key]) do
            curves[#curves + 1] = { label, style, tensorOf(column) }
         end
      end
   end
   if #curves == 0 then return end
   local own = plotters[logger] or {}
   plotters[logger] = own
   for _, path in ipairs { false, logger.epsfile } do
      if path or logger.showPlot then
         own[path] = own[path] or newPlotter(logger, path)
         draw(own[path], logger, curves)
      end
   end
   service.catch_up()
end
