-- The `optim` package. Each name is loaded from the file of that name on first use.

local optim = {}
rawset(_G, 'optim', optim)

-- stylua: ignore
require('torch.classes').defer(optim, 'optim', {
   'adadelta', 'adagrad', 'adam', 'adamax', 'asgd', 'nag', 'rmsprop', 'rprop', 'sgd',
   'cg', 'FistaLS', 'lbfgs', 'lswolfe', 'polyinterp', 'cmaes', 'de',
   'checkgrad', 'ConfusionMatrix', 'Logger',
})

return optim
