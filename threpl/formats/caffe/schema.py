"""The part of Caffe's protocol buffers that threpl reads."""

import functools
from typing import Any

from threpl.extras import need

# A field is name=number:type, and perhaps :default. A `*` marks a repeated one. A layer's settings are listed in full,
# so that any other can be told for a fork's.
_SETTINGS = (
    "convolution_param={}:Convolution inner_product_param={}:InnerProduct pooling_param={}:Pooling lrn_param={}:LRN "
    "dropout_param={}:Dropout relu_param={}:ReLU softmax_param={}:Softmax "
)
_MESSAGES = {
    "Net": "state=6:State input_shape=8:*Shape",
    "State": "level=2:int32 stage=3:*bytes",
    "Rule": "phase=1:Phase min_level=2:int32 max_level=3:int32 stage=4:*bytes not_stage=5:*bytes",
    "Layer": "name=1:bytes type=2:bytes bottom=3:*bytes top=4:*bytes include=8:*Rule exclude=9:*Rule "
    + _SETTINGS.format(106, 117, 121, 118, 108, 123, 125)
    + "prelu_param=131:PReLU flatten_param=135:Flatten batch_norm_param=139:BatchNorm scale_param=142:Scale "
    "input_param=143:Input",
    "OldLayer": "name=4:bytes type=5:int32 bottom=2:*bytes top=3:*bytes include=32:*Rule exclude=33:*Rule "
    + _SETTINGS.format(10, 17, 19, 18, 12, 30, 39),
    "Blob": "num=1:int32 channels=2:int32 height=3:int32 width=4:int32 data=5:*float shape=7:Shape "
    "double_data=8:*double",
    "Shape": "dim=1:*int64",
    "Input": "shape=1:*Shape",
    "Convolution": "num_output=1:uint32 bias_term=2:bool:true pad=3:*uint32 kernel_size=4:*uint32 group=5:uint32:1 "
    "stride=6:*uint32 weight_filler=7:bytes bias_filler=8:bytes pad_h=9:uint32 pad_w=10:uint32 kernel_h=11:uint32 "
    "kernel_w=12:uint32 stride_h=13:uint32 stride_w=14:uint32 engine=15:int32 axis=16:int32:1 force_nd_im2col=17:bool "
    "dilation=18:*uint32",
    "InnerProduct": "num_output=1:uint32 bias_term=2:bool:true weight_filler=3:bytes bias_filler=4:bytes "
    "axis=5:int32:1 transpose=6:bool",
    "Pooling": "pool=1:Pool kernel_size=2:*uint32 stride=3:*uint32 pad=4:*uint32 kernel_h=5:uint32 kernel_w=6:uint32 "
    "stride_h=7:uint32 stride_w=8:uint32 pad_h=9:uint32 pad_w=10:uint32 engine=11:int32 global_pooling=12:bool "
    "round_mode=13:Rounding",
    "LRN": "local_size=1:uint32:5 alpha=2:float:1 beta=3:float:0.75 norm_region=4:Region k=5:float:1 engine=6:int32",
    "Dropout": "dropout_ratio=1:float:0.5",
    "ReLU": "negative_slope=1:float engine=2:int32",
    "Softmax": "engine=1:int32 axis=2:int32:1",
    "PReLU": "filler=1:bytes channel_shared=2:bool",
    "Flatten": "axis=1:int32:1 end_axis=2:int32:-1",
    "BatchNorm": "use_global_stats=1:bool:true moving_average_fraction=2:float:0.999 eps=3:float:1e-5",
    "Scale": "axis=1:int32:1 num_axes=2:int32:1 filler=3:bytes bias_term=4:bool bias_filler=5:bytes",
}
_ENUMS = {
    "Phase": ["TRAIN", "TEST"],
    "Pool": ["MAX", "AVE", "STOCHASTIC"],
    "Rounding": ["CEIL", "FLOOR"],
    "Region": ["ACROSS_CHANNELS", "WITHIN_CHANNEL"],
}
_OLD_KINDS = """None Accuracy BNLL Concat Convolution Data Dropout EuclideanLoss Flatten HDF5Data HDF5Output Im2col
    ImageData InfogainLoss InnerProduct LRN MultinomialLogisticLoss Pooling ReLU Sigmoid Softmax SoftmaxWithLoss Split
    TanH WindowData Eltwise Power SigmoidCrossEntropyLoss HingeLoss MemoryData ArgMax Threshold DummyData Slice MVN
    AbsVal Silence ContrastiveLoss Exp Deconvolution"""


def old_kind(number: int) -> str:
    return dict(enumerate(_OLD_KINDS.split())).get(number, f"type {number}")


@functools.cache
def classes() -> dict[str, Any]:
    descriptors, factory = need("google.protobuf.descriptor_pb2"), need("google.protobuf.message_factory")
    file, field = descriptors.FileDescriptorProto(name="caffe", package="caffe"), descriptors.FieldDescriptorProto
    for name, values in _ENUMS.items():
        file.enum_type.add(name=name, value=[{"name": value, "number": i} for i, value in enumerate(values)])
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for label, number, kind, *default in (text.replace("=", ":").split(":") for text in fields.split()):
            added = message.field.add(name=label, number=int(number), default_value=default[0] if default else None)
            added.label = field.LABEL_REPEATED if kind.startswith("*") else field.LABEL_OPTIONAL
            if (kind := kind.lstrip("*")).islower():
                added.type = getattr(field, f"TYPE_{kind.upper()}")
            else:
                added.type = field.TYPE_ENUM if kind in _ENUMS else field.TYPE_MESSAGE
                added.type_name = f".caffe.{kind}"
    made = factory.GetMessages([file], need("google.protobuf.descriptor_pool").DescriptorPool())
    return {name.removeprefix("caffe."): message_class for name, message_class in made.items()}


def unknown_fields(message: Any) -> list[int]:
    """Their numbers. A value that its enumeration lacks counts too."""
    return [field.field_number for field in need("google.protobuf.unknown_fields").UnknownFieldSet(message)]
