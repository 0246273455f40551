-- nn.VolumetricBatchNormalization(nFeature, [eps = 1e-5], [momentum = 0.1], [affine = true])
-- Batch normalisation of each plane of `batch x planes x time x height x width` data.

local VolumetricBatchNormalization = torch.class('nn.VolumetricBatchNormalization', 'nn.BatchNormalization')

VolumetricBatchNormalization.nDim = 5
