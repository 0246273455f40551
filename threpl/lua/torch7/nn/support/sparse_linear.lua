-- What SparseLinear and IndexLinear share. Both turn a batch into *entries*: three vectors that give the
-- `samples`, `features` and `values` of its non-zero cells, or no vectors if there are none.

local expect = require 'nn.support.expect'

local sparse = {}

--- The number of its sample for each entry, given how many entries each sample has.
function sparse.samples(counts)
   local total = 0
   for _, count in ipairs(counts) do
      total = total + count
   end
   local samples, first = torch.LongTensor(total), 1
   for sample, count in ipairs(counts) do
      if count > 0 then samples:narrow(1, first, count):fill(sample) end
      first = first + count
   end
   return samples
end

--- Multiplies each row of a matrix by its entry's value.
function sparse.weigh(rows, entries) return rows:cmul(entries.values:contiguous():view(-1, 1):expandAs(rows)) end

--- Makes `output` a row for each of `count` samples. `weight` has a row for each feature.
function sparse.multiply(output, count, entries, weight, bias)
   output:resize(count, bias:nElement())
   output:copy(bias:contiguous():view(1, -1):expandAs(output))
   if not entries.values then return output end
   return output:indexAdd(1, entries.samples, sparse.weigh(weight:index(1, entries.features), entries))
end

--- `gradOutput` as a matrix with a row for each of `count` samples.
function sparse.gradient(layer, gradOutput, count)
   local width = layer.bias:nElement()
   if expect.like(layer, gradOutput, layer.bias, 'gradOutput'):nElement() ~= count * width then
      expect.fail(
         layer,
         'size mismatch: the gradOutput is %s, but must be %dx%d',
         expect.shape(gradOutput),
         count,
         width
      )
   end
   return gradOutput:contiguous():view(count, width)
end

return sparse
