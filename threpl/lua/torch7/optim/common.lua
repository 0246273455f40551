-- What the optimisers share: their arguments, the call of the objective, and their buffers.

local common = {}

--- Checks the arguments that every optimiser takes. Gives the config and the state, which may be one table.
function common.arguments(name, objective, x, config, state)
   if type(objective) ~= 'function' and type(objective) ~= 'table' then
      error(('optim.%s: argument 1 should be the function to minimise, got %s'):format(name, torch.type(objective)))
   end
   if not torch.isTensor(x) then
      error(('optim.%s: argument 2 should be the tensor of parameters, got %s'):format(name, torch.type(x)))
   end
   config = config or {}
   state = state or config
   if type(config) ~= 'table' or type(state) ~= 'table' then
      error(('optim.%s: the config and the state should be tables'):format(name))
   end
   return config, state
end

--- The value and gradient at x. Weight decay is added into the tensor that the objective returned.
function common.evaluate(name, objective, x, weightDecay)
   local value, gradient = objective(x)
   if not torch.isTensor(gradient) then
      error(
         ('optim.%s: the function should return a value and a gradient tensor, but returned %s and %s'):format(
            name,
            torch.type(value),
            torch.type(gradient)
         )
      )
   end
   if gradient:nElement() ~= x:nElement() then
      error(
         ('optim.%s: inconsistent tensor size: the gradient has %d elements, and there are %d parameters'):format(
            name,
            gradient:nElement(),
            x:nElement()
         )
      )
   end
   if weightDecay and weightDecay ~= 0 then gradient:add(weightDecay, x) end
   return value, gradient
end

--- `state[field]`, which starts as a tensor like `model` that is filled with `initial` or 0.
function common.buffer(state, field, model, initial)
   local buffer = state[field]
   if not buffer then
      buffer = model.new(model:size()):fill(initial or 0)
      state[field] = buffer
   end
   return buffer
end

--- The learning rate after a number of steps.
function common.annealedRate(config, steps)
   return (config.learningRate or 1e-3) / (1 + steps * (config.learningRateDecay or 0))
end

--- A direction scaled by `config.learningRates`, if there are any.
function common.perParameter(config, state, direction)
   if not config.learningRates then return direction end
   return common.buffer(state, 'deltaParameters', direction):copy(config.learningRates):cmul(direction)
end

--- Moves a running mean of the gradient.
function common.trackMean(mean, decay, gradient) return mean:mul(decay):add(1 - decay, gradient) end

--- Moves a running mean of the squared gradient.
function common.trackSquare(mean, decay, gradient) return mean:mul(decay):addcmul(1 - decay, gradient, gradient) end

--- A `print` that tags its lines, or that is silent.
function common.reporter(name, verbose)
   return function(text)
      if verbose then print('<optim.' .. name .. '> ', text) end
   end
end

return common
