"""Every layer and criterion without a window, through the shared checks."""

import pytest
from nn.checks import check_criterion, check_gradients, check_module, check_saving

VECTOR, MATRIX, CUBE = "torch.randn(4)", "torch.randn(3, 4)", "torch.randn(2, 3, 4)"
STRIDED, IMAGES = "torch.randn(4, 3):t()", "torch.randn(2, 3, 2, 2)"
POSITIVE = "torch.rand(3, 4):add(0.1)"
VECTORS, MATRICES = f"{{{VECTOR}, {VECTOR}}}", f"{{{MATRIX}, {STRIDED}}}"
THREE, NESTED = f"{{{MATRIX}, {STRIDED}, {MATRIX}}}", f"{{{VECTOR}, {{{MATRIX}, {VECTOR}}}, {MATRIX}}}"
ROWS = [VECTOR, MATRIX, STRIDED]
NUMBERS = ["torch.LongTensor{2, 5, 2}", "torch.IntTensor{{1, 2}, {2, 4}}:t()"]


def evaluating(module):
    return f"(function(m) m:evaluate() return m end)({module})"


ACTIVATIONS = """Tanh() Sigmoid() Abs() Exp() Square() Power(3) ReLU() ReLU(true) Threshold(0.2,-1) HardTanh()
    HardTanh(-0.5,0.2,true) Clamp(0,1) ReLU6() ReLU6(true) LeakyReLU() LeakyReLU(0.2,true) LeakyReLU(-2) ELU()
    ELU(0.3,true) SoftPlus() SoftPlus(30) SoftSign() LogSigmoid() HardShrink() SoftShrink(0.3) TanhShrink() PReLU()
    PReLU(4) RReLU() RReLU(0.1,0.5,true) GatedLinearUnit() SoftMax() SoftMin() LogSoftMax() Dropout() Dropout(0)
    Dropout(0.3,true) Dropout(0.3,false,true) WhiteNoise() AddConstant(2) AddConstant(2,true) MulConstant(3)
    MulConstant(3,true) AddConstant(torch.randn(4)) GradientReversal(-1) L1Penalty(0) Identity() Contiguous()
    Constant(2) Constant(torch.randn(2),1) PrintSize()"""

LAYERS = {f"nn.{call}": [VECTOR, STRIDED] for call in ACTIVATIONS.split()} | {
    "nn.Log()": [POSITIVE],
    "nn.Sqrt()": [POSITIVE],
    "nn.Power(-0.5)": [POSITIVE],
    "nn.PReLU(3)": [IMAGES],
    "nn.GatedLinearUnit(1)": [CUBE],
    "nn.SpatialSoftMax()": [CUBE, IMAGES],
    "nn.SpatialLogSoftMax()": [CUBE, IMAGES],
    "nn.SpatialDropout()": [CUBE, IMAGES],
    "nn.VolumetricDropout(0.3)": [IMAGES, "torch.randn(2, 3, 2, 1, 2)"],
    evaluating("nn.Dropout()"): [MATRIX],
    evaluating("nn.Dropout(0.3, true)"): [MATRIX],
    evaluating("nn.Dropout(0.3, false, false, true)"): [MATRIX],
    evaluating("nn.SpatialDropout(0.3)"): [CUBE],
    evaluating("nn.RReLU()"): [MATRIX],
    evaluating("nn.WhiteNoise(1)"): [MATRIX],
    # Layers with parameters
    "nn.Linear(4, 2)": ROWS,
    "nn.Linear(4, 2, false)": ROWS,
    "nn.Bilinear(4, 5, 2)": [f"{{{STRIDED}, torch.randn(3, 5)}}"],
    "nn.Bilinear(4, 4, 1, false)": [MATRICES],
    "nn.Euclidean(4, 2)": ROWS,
    "nn.WeightedEuclidean(4, 2)": ROWS,
    "nn.Cosine(4, 2)": ROWS,
    "nn.LinearWeightNorm(4, 2)": ROWS,
    "nn.LinearWeightNorm(4, 2, false)": [MATRIX],
    "nn.PartialLinear(4, 2, false)": [STRIDED],
    "(function(m) m:setPartition(torch.LongTensor{5, 2, 5}) return m end)(nn.PartialLinear(4, 5))": [MATRIX],
    "nn.LayerNormalization(4, 0.5)": ROWS,
    "nn.OneHot(5)": NUMBERS,
    "nn.Add(4)": ROWS,
    "nn.Add(4, true)": [VECTOR, CUBE],
    "nn.Mul()": [VECTOR, CUBE],
    "nn.CAdd(3, 4)": [MATRIX, CUBE],
    "nn.CAdd(1, 3, 1)": [CUBE],
    "nn.CMul(4)": ROWS,
    "nn.CMul(12)": [MATRIX, CUBE],
    "nn.CMul(torch.LongStorage{2, 1, 4})": [CUBE],
    "nn.LookupTable(5, 3)": NUMBERS,
    "nn.WeightNorm(nn.Linear(4, 2))": [VECTOR, MATRIX],
    "nn.WeightNorm(nn.Linear(4, 2, false), 2)": [MATRIX],
    "nn.Maxout(4, 2, 3)": [VECTOR, MATRIX],
    "nn.Maxout(4, 2, 3, nn.Tanh())": [MATRIX],
    # Shapes
    "nn.View(12)": [MATRIX, CUBE],
    "nn.View(-1, 2):setNumInputDims(2)": [MATRIX, CUBE, "torch.randn(1, 3, 4)"],
    "nn.Reshape(2, 6)": [STRIDED, CUBE, "torch.randn(1, 3, 4)"],
    "nn.Reshape(-1, true)": [CUBE],
    "nn.Collapse(2)": [STRIDED, CUBE],
    "nn.Squeeze()": ["torch.randn(1, 3, 1, 2)"],
    "nn.Squeeze(nil, 3)": ["torch.randn(1, 3, 1, 2)"],
    "nn.Squeeze(2, 2)": ["torch.randn(3, 1)", "torch.randn(1, 3, 1)", MATRIX],
    "nn.Unsqueeze(2)": [VECTOR, STRIDED],
    "nn.Unsqueeze(1, 2)": [MATRIX, CUBE],
    "nn.Transpose({1, 2}, {2, 3})": [CUBE],
    "nn.Transpose({1, 2}):setNumInputDims(2)": [MATRIX, CUBE],
    "nn.Narrow(-1, 2, 2)": [VECTOR, CUBE],
    "nn.Narrow(2, 2, -2)": [MATRIX],
    "nn.Narrow(2, -1, 1)": [MATRIX],
    "nn.Select(2, -1)": [MATRIX, CUBE],
    "nn.Replicate(3)": [VECTOR, STRIDED],
    "nn.Replicate(2, 2, 1)": [VECTOR, MATRIX],
    "nn.Padding(1, 2, 1, 7)": [VECTOR, MATRIX],
    "nn.Padding(2, -1)": [CUBE],
    "nn.Padding(2, 2, 2, 0, 2)": [MATRIX],
    "nn.Padding(2, -2, 2, 0, 2)": [CUBE],
    "nn.Copy()": [MATRIX],
    "nn.Copy(nil, nil, true)": [MATRIX],
    "nn.Convert()": [MATRIX],
    "nn.Convert('bchw', 'hwbc')": [IMAGES],
    "nn.Convert('chw', 'bf')": [IMAGES, CUBE],
    "nn.Convert('bt', 'b')": [MATRIX],
    "nn.Index(2)": [f"{{{MATRIX}, torch.LongTensor{{2, 4, 2}}}}"],
    "nn.MaskedSelect()": [f"{{{STRIDED}, torch.rand(3, 4):gt(0.5)}}"],
    # Reductions
    "nn.Sum()": [VECTOR, CUBE],
    "nn.Sum(-1, nil, true, false)": [MATRIX],
    "nn.Mean(1, 2)": [MATRIX, CUBE],
    "nn.Max()": [VECTOR, CUBE],
    "nn.Min(2, 2)": [STRIDED, CUBE],
    **{f"nn.Normalize({p})": [VECTOR, STRIDED] for p in (1, 1.5, 2, 3, "math.huge")},
    "nn.FeatureLPPooling(2, 1, 2)": [VECTOR, STRIDED],
    "nn.FeatureLPPooling(3, 2, 1.5, true)": [POSITIVE, "torch.rand(2, 6, 2, 2):add(0.1)"],
    "nn.TemporalDynamicKMaxPooling(2)": [STRIDED, CUBE],
    "nn.TemporalDynamicKMaxPooling(1, 0.6)": ["torch.randn(2, 7, 3)"],
    # Tables
    "nn.CAddTensorTable()": [f"{{{MATRIX}, {THREE}}}"],
    "nn.ZipTable()": [f"{{{VECTORS}, {MATRICES}, {VECTORS}}}"],
    "nn.ZipTableOneToMany()": [f"{{{VECTOR}, {THREE}}}"],
    "nn.CAddTable()": [THREE, f"{{{VECTOR}}}"],
    "nn.CAddTable(true)": [THREE],
    "nn.CSubTable()": [MATRICES],
    "nn.CMulTable()": [THREE, f"{{{VECTOR}}}", f"{{{MATRIX}, torch.randn(12)}}"],
    "nn.CDivTable()": [f"{{{MATRIX}, {POSITIVE}}}"],
    "nn.CMaxTable()": [THREE],
    "nn.CMinTable()": [THREE],
    "nn.JoinTable(1, 1)": [VECTORS, THREE],
    "nn.JoinTable(-1)": [f"{{{MATRIX}, torch.randn(3, 1)}}"],
    "nn.SplitTable(1, 2)": [MATRIX, CUBE],
    "nn.SelectTable(2)": [NESTED],
    "nn.SelectTable(-1)": [NESTED],
    "nn.NarrowTable(3)": [NESTED],
    "nn.NarrowTable(1, 2)": [NESTED],
    "nn.FlattenTable()": [NESTED],
    "nn.MixtureTable()": [f"{{torch.rand(3), {THREE}}}", f"{{torch.rand(3, 2), {MATRICES}}}"],
    "nn.MixtureTable(3)": [f"{{torch.rand(2, 4), {CUBE}}}", f"{{torch.rand(4), {CUBE}}}"],
    "nn.MM()": [f"{{{MATRIX}, torch.randn(4, 2)}}", f"{{{CUBE}, torch.randn(2, 4, 5)}}"],
    "nn.MM(true)": [MATRICES],
    "nn.MM(false, true)": [f"{{{CUBE}, {CUBE}}}"],
    "nn.MM(true, true)": [f"{{{MATRIX}, torch.randn(2, 3)}}"],
    "nn.MV()": [f"{{{MATRIX}, {VECTOR}}}", f"{{{CUBE}, torch.randn(2, 4)}}"],
    "nn.MV(true)": [f"{{{MATRIX}, torch.randn(3)}}", f"{{{CUBE}, torch.randn(2, 3)}}"],
    "nn.DotProduct()": [VECTORS, MATRICES],
    "nn.CosineDistance()": [VECTORS, MATRICES],
    **{f"nn.PairwiseDistance({p})": [VECTORS, MATRICES] for p in (1, 1.5, 2, 3)},
    # Containers
    "nn.Sequential():add(nn.Linear(4, 3)):add(nn.ReLU(true)):add(nn.Linear(3, 2))": [VECTOR, MATRIX],
    "nn.Concat(2):add(nn.Linear(4, 2)):add(nn.Tanh())": [MATRIX],
    "nn.DepthConcat(1):add(nn.Linear(4, 1)):add(nn.Tanh())": [MATRIX],
    "nn.ConcatTable():add(nn.Linear(4, 2)):add(nn.Identity())": [MATRIX],
    "nn.ConcatTable():add(nn.SelectTable(2)):add(nn.FlattenTable())": [NESTED],
    "nn.ParallelTable():add(nn.Linear(4, 2)):add(nn.Tanh())": [MATRICES],
    "nn.Parallel(1, 2):add(nn.Linear(4, 2)):add(nn.Tanh())": [CUBE],
    "nn.MapTable(nn.Linear(4, 2))": [THREE],
    "nn.MapTable(nn.Linear(4, 2), false)": [MATRICES],
    "nn.Bottle(nn.Linear(4, 2))": [MATRIX, CUBE, "torch.randn(2, 3, 2, 4)"],
    "nn.Bottle(nn.Sum(2), 2, 1)": [CUBE],
    "nn.Decorator(nn.Linear(4, 2))": [MATRIX],
    "nn.NaN(nn.Linear(4, 2))": [MATRIX],
    "nn.Profile(nn.Linear(4, 2))": [MATRIX],
    "nn.DontCast(nn.Linear(4, 2), true)": [MATRIX],
    "nn.DontCast(nn.ZipTableOneToMany(), true, true, 'torch.DoubleTensor')": [f"{{{VECTOR}, {MATRICES}}}"],
    "nn.GPU(nn.Linear(4, 2), 1)": [MATRIX],
    "nn.CReLU(2)": [MATRIX, CUBE],
}

SIGNS, SHARES, WEIGHTS = (
    "torch.randn(3, 4):sign()",
    "torch.rand(3, 4):mul(0.8):add(0.1)",
    "torch.rand(4):mul(0.8):add(0.1)",
)
CLASSES = [(MATRIX, "torch.LongTensor{2, 4, 2}"), (STRIDED, "torch.Tensor{1, 3, 4}"), (VECTOR, "3")]
PAIRS = [(MATRICES, "torch.Tensor{1, -1, -1}")]

CRITERIONS = {
    **{
        f"nn.{name}Criterion({flag})": [(MATRIX, STRIDED)]
        for name in ("MSE", "Abs", "SmoothL1")
        for flag in ("", "false")
    },
    f"nn.WeightedMSECriterion({WEIGHTS})": [(MATRIX, MATRIX), (VECTOR, VECTOR)],
    "nn.SpatialAutoCropMSECriterion()": [(CUBE, "torch.randn(2, 6, 5)"), (IMAGES, IMAGES)],
    "nn.ClassSimplexCriterion(4)": CLASSES,
    "nn.DistanceRatioCriterion()": [(VECTORS, "nil")],
    "nn.DistanceRatioCriterion(false)": [(MATRICES, "nil")],
    "nn.BCECriterion()": [(SHARES, "torch.rand(12)")],
    f"nn.BCECriterion({WEIGHTS}, false)": [(SHARES, SHARES), (WEIGHTS, WEIGHTS)],
    "nn.MultiLabelSoftMarginCriterion()": [(MATRIX, SHARES)],
    f"nn.MultiLabelSoftMarginCriterion({WEIGHTS}, false)": [(MATRIX, SHARES)],
    "nn.DistKLDivCriterion()": [(MATRIX, "torch.randn(3, 4):cmax(0)")],
    "nn.MarginCriterion(0.5)": [(MATRIX, SIGNS)],
    "nn.SoftMarginCriterion()": [(MATRIX, SIGNS)],
    "nn.HingeEmbeddingCriterion(0.5)": [(SHARES, SIGNS), ("torch.Tensor{0.2}", "-1")],
    "nn.L1Cost()": [(MATRIX, "nil")],
    "nn.MarginRankingCriterion(0.3)": [
        (VECTORS, "torch.Tensor{1, -1, 1, -1}"),
        ("{torch.rand(1), torch.ones(1)}", "1"),
    ],
    "nn.CosineEmbeddingCriterion(-0.2)": [*PAIRS, (VECTORS, "1")],
    "nn.L1HingeEmbeddingCriterion(9)": [(VECTORS, "1"), (VECTORS, "-1")],
    "nn.L1HingeEmbeddingCriterion(0.1)": [(VECTORS, "-1")],
    "nn.ClassNLLCriterion()": CLASSES,
    f"nn.ClassNLLCriterion({WEIGHTS})": CLASSES,
    f"nn.ClassNLLCriterion({WEIGHTS}, false, 2)": CLASSES,
    "nn.ClassNLLCriterion(nil, true, 0)": [(MATRIX, "torch.LongTensor{2, 0, 1}"), (VECTOR, "0")],
    "nn.CrossEntropyCriterion()": [*CLASSES, ("torch.randn(1, 4)", "torch.Tensor{2}")],
    f"nn.CrossEntropyCriterion({WEIGHTS}, false)": [("torch.randn(2, 4, 1)", "torch.Tensor{{2}, {3}}")],
    "nn.SpatialClassNLLCriterion()": [(IMAGES, "torch.LongTensor(2, 2, 2):random(3)")],
    "nn.SpatialClassNLLCriterion(torch.rand(3))": [(IMAGES, "torch.Tensor(2, 2, 2):random(3)")],
    "nn.MultiMarginCriterion()": CLASSES,
    f"nn.MultiMarginCriterion(2, {WEIGHTS}, 0.5)": CLASSES,
    "nn.MultiLabelMarginCriterion()": [
        (MATRIX, "torch.Tensor{{2, 4, 0, 1}, {0, 0, 0, 0}, {3, 3, 1, 0}}"),
        (VECTOR, "torch.LongTensor{3, 0, 0, 0}"),
    ],
    "nn.MultiCriterion():add(nn.MSECriterion(), 0.5):add(nn.AbsCriterion())": [(MATRIX, MATRIX)],
    "nn.ParallelCriterion():add(nn.MSECriterion(), 2):add(nn.ClassNLLCriterion())": [(VECTORS, f"{{{VECTOR}, 2}}")],
    "nn.ParallelCriterion(true):add(nn.MSECriterion()):add(nn.AbsCriterion(), 3)": [(MATRICES, MATRIX)],
    "nn.ModuleCriterion(nn.MSECriterion(), nn.Tanh(), nn.Sigmoid())": [(MATRIX, MATRIX)],
}


@pytest.mark.parametrize("layer", LAYERS)
def test_layer(lua, layer):
    # Torch7 guards the divisions of the distance layers with constants of up to 1e-6.
    tolerance = 1e-5 if "Distance" in layer or "Euclidean" in layer else 1e-6
    for input in LAYERS[layer]:
        if "DontCast" in layer and "Linear" in layer:  # its parameters stay in double precision
            check_gradients(lua, layer, input)
            check_saving(lua, layer, input)
        else:
            check_module(lua, layer, input, tolerance)


@pytest.mark.parametrize("criterion", CRITERIONS)
def test_criterion(lua, criterion):
    for input, target in CRITERIONS[criterion]:
        check_criterion(lua, criterion, input, target)
