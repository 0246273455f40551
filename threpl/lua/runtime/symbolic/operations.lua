-- The functions that build graphs. Those that take a variable first are also its methods.

local run = require('symbolic.crossing').run

local functions, methods = {}, {}

local function define(names)
   for name in names:gmatch('%S+') do
      functions[name] = function(...) return run(name, ...) end
   end
end

local function defineMethods(names)
   define(names)
   for name in names:gmatch('%S+') do
      methods[name] = functions[name]
   end
end

--- symbolic.scalar([name], [dtype]), symbolic.vector([name], [dtype]): A placeholder.
--- Its value is given when a function is called. Its type is config.floatX by default.
define 'scalar vector'

--- symbolic.matrix([name], [dtype]), symbolic.tensor3([name], [dtype]): A placeholder of 2 or 3 dimensions.
define 'matrix tensor3'

--- symbolic.tensor4([name], [dtype]): A placeholder of 4 dimensions.
define 'tensor4'

--- symbolic.iscalar([name]), symbolic.ivector([name]), symbolic.imatrix([name]): Placeholders of int32.
define 'iscalar ivector imatrix'

--- symbolic.lscalar([name]), symbolic.lvector([name]), symbolic.lmatrix([name]): Placeholders of int64.
define 'lscalar lvector lmatrix'

--- symbolic.fscalar([name]), symbolic.fvector([name]), symbolic.fmatrix([name]): Placeholders of float32.
define 'fscalar fvector fmatrix'

--- symbolic.dscalar([name]), symbolic.dvector([name]), symbolic.dmatrix([name]): Placeholders of float64.
define 'dscalar dvector dmatrix'

--- symbolic.itensor3([name]), symbolic.ltensor3([name]): Placeholders of int32 and int64.
define 'itensor3 ltensor3'

--- symbolic.ftensor3([name]), symbolic.dtensor3([name]): Placeholders of float32 and float64.
define 'ftensor3 dtensor3'

--- symbolic.constant(value, [name], [{dtype=}]): A variable whose value is fixed.
define 'constant'

--- symbolic.shared(value, [name], [{borrow=, dtype=}]): A variable with a value, which functions read and update.
--- It holds a copy, or with borrow the tensor's memory until it is next updated.
define 'shared'

--- symbolic.zeros(sizes..., [dtype]), symbolic.ones(sizes..., [dtype]): Zeros or ones. Sizes may be symbolic.
define 'zeros ones'

--- symbolic.alloc(value, sizes...): A value, broadcast to these sizes.
define 'alloc'

--- symbolic.eye(n, [m]): A matrix with ones on its diagonal.
define 'eye'

--- symbolic.arange([start], stop, [step]): Numbers from start, or 0, up to but without stop.
define 'arange'

--- symbolic.range(first, last, [step]): Numbers from first to last, as torch.range gives.
define 'range'

--- symbolic.zeros_like(x, [dtype]), symbolic.ones_like(x, [dtype]): Zeros or ones in the shape of x.
defineMethods 'zeros_like ones_like'

--- symbolic.cast(x, dtype): x in another element type, such as 'float32' or 'int64'.
defineMethods 'cast'

--- symbolic.add(a, b), symbolic.sub(a, b), symbolic.mul(a, b), symbolic.true_div(a, b): The operators + - * and /.
--- They work on each element, and broadcast.
defineMethods 'add sub mul true_div'

--- symbolic.pow(a, b), symbolic.mod(a, b), symbolic.int_div(a, b): a ^ b, a % b, and a / b rounded down.
defineMethods 'pow mod int_div'

--- symbolic.maximum(a, b), symbolic.minimum(a, b): The larger or the smaller of each pair of elements.
defineMethods 'maximum minimum'

--- symbolic.lt(a, b), symbolic.le(a, b), symbolic.gt(a, b), symbolic.ge(a, b): Compares each pair of elements.
defineMethods 'lt le gt ge'

--- symbolic.eq(a, b), symbolic.neq(a, b): Whether each pair of elements is equal, or differs.
defineMethods 'eq neq'

--- symbolic.and_(a, b), symbolic.or_(a, b), symbolic.xor(a, b), symbolic.invert(x): Logic on conditions or bits.
defineMethods 'and_ or_ xor invert'

--- symbolic.isnan(x), symbolic.isinf(x): Whether each element is NaN, or infinite.
defineMethods 'isnan isinf'

--- symbolic.neg(x), symbolic.abs(x), symbolic.sign(x), symbolic.inv(x): -x, |x|, the sign of x, and 1 / x.
defineMethods 'neg abs sign inv'

--- symbolic.sqr(x), symbolic.sqrt(x): The square, or the square root, of each element.
defineMethods 'sqr sqrt'

--- symbolic.exp(x), symbolic.exp2(x), symbolic.expm1(x): e ^ x, 2 ^ x, and e ^ x - 1.
defineMethods 'exp exp2 expm1'

--- symbolic.log(x), symbolic.log2(x), symbolic.log10(x), symbolic.log1p(x): Logarithms. log1p is that of 1 + x.
defineMethods 'log log2 log10 log1p'

--- symbolic.sin(x), symbolic.cos(x), symbolic.tan(x): Functions of angles in radians.
defineMethods 'sin cos tan'

--- symbolic.arcsin(x), symbolic.arccos(x), symbolic.arctan(x), symbolic.arctan2(y, x): Angles in radians.
defineMethods 'arcsin arccos arctan arctan2'

--- symbolic.sinh(x), symbolic.cosh(x), symbolic.tanh(x): Hyperbolic functions.
defineMethods 'sinh cosh tanh'

--- symbolic.arcsinh(x), symbolic.arccosh(x), symbolic.arctanh(x): Inverse hyperbolic functions.
defineMethods 'arcsinh arccosh arctanh'

--- symbolic.erf(x), symbolic.erfc(x): The error function, and 1 less it.
defineMethods 'erf erfc'

--- symbolic.floor(x), symbolic.ceil(x), symbolic.trunc(x), symbolic.round(x): Whole numbers.
--- round takes a half to the even one.
defineMethods 'floor ceil trunc round'

--- symbolic.sigmoid(x), symbolic.softplus(x), symbolic.hard_sigmoid(x): Activations of each element.
defineMethods 'sigmoid softplus hard_sigmoid'

--- symbolic.relu(x, [alpha]), symbolic.elu(x, [alpha]): Activations that keep positive elements.
defineMethods 'relu elu'

--- symbolic.clip(x, low, high): Each element, moved into a range.
defineMethods 'clip'

--- symbolic.switch(condition, a, b): For each element, a where the condition holds, and otherwise b.
defineMethods 'switch'

--- symbolic.ifelse(condition, a, b): The whole of a or of b, by a scalar condition. Both are computed.
defineMethods 'ifelse'

--- symbolic.sum(x, [axis]), symbolic.prod(x, [axis]), symbolic.mean(x, [axis]): Reduces dimensions.
--- axis is one, a table of them, or all by default. They are dropped, unless {keepdims = true} follows.
defineMethods 'sum prod mean'

--- symbolic.max(x, [axis]), symbolic.min(x, [axis]): The extreme over one dimension, a table of them, or all.
defineMethods 'max min'

--- symbolic.argmax(x, [axis]), symbolic.argmin(x, [axis]): Where the first extreme is, counting from 1.
defineMethods 'argmax argmin'

--- symbolic.var(x, [axis], [ddof]), symbolic.std(x, [axis], [ddof]): The variance, or its root.
--- The divisor is the count less ddof, which is 0 by default.
defineMethods 'var std'

--- symbolic.any(x, [axis]), symbolic.all(x, [axis]): Whether some element, or every one, is not zero.
defineMethods 'any all'

--- symbolic.norm(x, [order], [axis]): The norm of the elements, of order 2 by default.
defineMethods 'norm'

--- symbolic.logsumexp(x, [axis]): The logarithm of the summed exponentials, without overflow.
defineMethods 'logsumexp'

--- symbolic.cumsum(x, [axis]): Running sums along a dimension, or of all the elements.
defineMethods 'cumsum'

--- symbolic.sort(x, [axis]), symbolic.argsort(x, [axis]): Sorts, or gives the indices that do.
--- The dimension is the last by default.
defineMethods 'sort argsort'

--- symbolic.softmax(x, [axis]), symbolic.log_softmax(x, [axis]): Probabilities, or their logarithms.
--- They sum to 1 along a dimension, the last by default.
defineMethods 'softmax log_softmax'

--- symbolic.binary_crossentropy(probabilities, targets): The cross-entropy of each element.
defineMethods 'binary_crossentropy'

--- symbolic.categorical_crossentropy(probabilities, targets): The cross-entropy of each row.
--- Targets are rows of probabilities, or classes that count from 1.
defineMethods 'categorical_crossentropy'

--- symbolic.to_one_hot(classes, count, [dtype]): For each class, a row of zeros with a 1 at that index.
defineMethods 'to_one_hot'

--- symbolic.dot(a, b): The product of vectors and matrices. The operator * multiplies element by element.
defineMethods 'dot'

--- symbolic.outer(a, b): The matrix of the products of each element of a with each of b.
defineMethods 'outer'

--- symbolic.matmul(a, b), symbolic.batched_dot(a, b): Products of batches of matrices.
defineMethods 'matmul batched_dot'

--- symbolic.tensordot(a, b, [over]): Sums products over a number of dimensions, or over two tables of them.
defineMethods 'tensordot'

--- symbolic.diag(x): The diagonal of a matrix, or the matrix that has a vector on its diagonal.
defineMethods 'diag'

--- symbolic.size(x, [axis]): The size of one dimension, or the vector of them all, as a variable.
defineMethods 'size'

--- symbolic.reshape(x, sizes...): The same elements with other sizes, of which one may be -1.
defineMethods 'reshape'

--- symbolic.flatten(x, [ndim]): Merges the last dimensions, so that ndim are left: one by default.
defineMethods 'flatten'

--- symbolic.t(x), symbolic.transpose(x, first, second): Reverses the dimensions, or exchanges two.
defineMethods 't transpose'

--- symbolic.dimshuffle(x, dimensions...): Puts dimensions in another order. 'x' adds one of size 1.
defineMethods 'dimshuffle'

--- symbolic.expand_dims(x, axis), symbolic.squeeze(x, axis): Adds or drops a dimension of size 1.
defineMethods 'expand_dims squeeze'

--- symbolic.concatenate({x, ...}, [axis]), symbolic.stack({x, ...}, [axis]): Joins tensors.
--- concatenate joins along one of their dimensions, and stack along a new one: the first by default.
define 'concatenate stack'

--- symbolic.tile(x, counts): Copies of the whole of x, so many along each dimension.
defineMethods 'tile'

--- symbolic.take(x, indices, [axis]): The slices at these indices of one dimension.
defineMethods 'take'

--- symbolic.set_subtensor(x[i], value), symbolic.inc_subtensor(x[i], value): A changed copy of x.
--- The indexed part is replaced, or increased.
defineMethods 'set_subtensor inc_subtensor'

--- symbolic.grad(cost, wrt, [{consider_constant=, disconnected_inputs=}]): The gradient of a scalar.
--- wrt is a variable, or a table of them, which gives a table of gradients.
define 'grad'

--- symbolic.jacobian(y, wrt), symbolic.hessian(y, wrt): The gradient of each element, or a scalar's second derivatives.
define 'jacobian hessian'

--- symbolic.zero_grad(x): x, as a constant to grad.
defineMethods 'zero_grad'

--- symbolic.grad_clip(x, low, high): x, through which only gradients clipped to these bounds flow back.
defineMethods 'grad_clip'

--- symbolic.function_(inputs, outputs, [{updates=, givens=}]): Compiles a graph.
--- The function takes a tensor, a number or a table for each input, and returns a tensor or a number for each output.
--- updates maps shared variables to their values after each call. givens replaces variables before compiling.
define 'function_'

--- symbolic.until_(condition): Returned last by the step of a scan, ends the loop once the condition holds.
define 'until_'

--- symbolic.eval(x, [{[placeholder] = value}]): The value of a variable.
defineMethods 'eval'

--- symbolic.get_value(shared, [borrow]): A copy of the value of a shared variable, or with borrow its memory.
defineMethods 'get_value'

--- symbolic.set_value(shared, value, [borrow]): Gives a shared variable another value of the same rank.
defineMethods 'set_value'

--- symbolic.pp(x): A variable as a formula.
defineMethods 'pp'

return { functions = functions, methods = methods }
