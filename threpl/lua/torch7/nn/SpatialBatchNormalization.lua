-- nn.SpatialBatchNormalization(nFeature, [eps = 1e-5], [momentum = 0.1], [affine = true])
-- Batch normalisation of each plane of `batch x planes x height x width` data.

local SpatialBatchNormalization = torch.class('nn.SpatialBatchNormalization', 'nn.BatchNormalization')

SpatialBatchNormalization.__version, SpatialBatchNormalization.nDim = 2, 4
