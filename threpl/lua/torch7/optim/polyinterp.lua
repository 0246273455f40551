-- The minimum of the polynomial that has given values and slopes at given points.

local optim = require 'optim'

local NEGLIGIBLE = 1e-12

--- The closed form for two points, kept between them.
local function cubicMinimum(left, right)
   if right[1] < left[1] then
      left, right = right, left
   end
   local bend = left[3] + right[3] - 3 * (left[2] - right[2]) / (left[1] - right[1])
   local root = math.sqrt(bend ^ 2 - left[3] * right[3])
   if root ~= root then return (left[1] + right[1]) / 2 end
   local t = right[1] - (right[1] - left[1]) * ((right[3] + root - bend) / (right[3] - left[3] + 2 * root))
   if t ~= t then return left[1] end
   return math.min(math.max(t, left[1]), right[1])
end

--- Coefficients, with the highest power first.
local function fit(points)
   local count = #points
   local system, wanted = {}, {}
   for i, point in ipairs(points) do
      local values, slopes = {}, {}
      for power = 2 * count - 1, 0, -1 do
         values[#values + 1] = point[1] ^ power
         slopes[#slopes + 1] = power > 0 and power * point[1] ^ (power - 1) or 0
      end
      system[i], system[count + i] = values, slopes
      wanted[i], wanted[count + i] = { point[2] }, { point[3] }
   end
   local coefficients = torch.gels(torch.DoubleTensor(wanted), torch.DoubleTensor(system)):select(2, 1):totable()
   for i, coefficient in ipairs(coefficients) do
      if math.abs(coefficient) <= NEGLIGIBLE then coefficients[i] = 0 end
   end
   return coefficients
end

--- The real roots of the derivative, as eigenvalues of its companion matrix.
local function turningPoints(coefficients)
   local derivative, roots = {}, {}
   for i = 1, #coefficients - 1 do
      local term = coefficients[i] * (#coefficients - i)
      if term - term ~= 0 then return roots end -- not finite
      if term ~= 0 or #derivative > 0 then derivative[#derivative + 1] = term end
   end
   local degree = #derivative - 1
   if degree < 1 then return roots end
   local companion = torch.DoubleTensor(degree, degree):zero()
   for i = 1, degree do
      companion[1][i] = -derivative[i + 1] / derivative[1]
      if i > 1 then companion[i][i - 1] = 1 end
   end
   for _, root in ipairs(torch.eig(companion, 'N'):totable()) do
      if root[2] == 0 then roots[#roots + 1] = root[1] end
   end
   return roots
end

--- Where the polynomial through rows of {position, value, slope} is lowest, between optional bounds.
function optim.polyinterp(points, xminBound, xmaxBound)
   if not torch.isTensor(points) or points:dim() ~= 2 or points:size(2) ~= 3 then
      error('optim.polyinterp: expected an Nx3 tensor of positions, values and slopes')
   end
   local rows, positions = points:totable(), points:select(2, 1)
   if #rows == 2 and not (xminBound or xmaxBound) then return cubicMinimum(rows[1], rows[2]) end

   local from, to = xminBound or positions:min(), xmaxBound or positions:max()
   local coefficients = fit(rows)
   local best, lowest = (from + to) / 2, math.huge
   for _, candidates in ipairs { { from, to }, positions:totable(), turningPoints(coefficients) } do
      for _, t in ipairs(candidates) do
         local value = 0
         for _, coefficient in ipairs(coefficients) do
            value = value * t + coefficient
         end
         if t >= from and t <= to and value < lowest then
            best, lowest = t, value
         end
      end
   end
   return best, lowest
end
