"""TensorFlow's protocol buffer messages, and the checksum of its files. Importing this loads protobuf, so do it
where first needed.

A file knows a field by its number, and text knows it by its name. The table gives both, and protobuf makes the classes.
Each is an attribute of this module: ``from tfsh.graph.messages import GraphDef``.
"""

from __future__ import annotations

import warnings
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from tfsh.graph.dtypes import BY_ENUM, c_name

with warnings.catch_warnings(action="ignore"):  # It warns where it has only its slow form, which is as right.
    import google_crc32c

# A field is `number name type`. [T] is a list, {T} maps strings to T, and `group=T` is one of a group of alternatives.
_MESSAGES = {
    # Graphs
    "GraphDef": "1 node [NodeDef], 2 library FunctionDefLibrary, 3 version int32, 4 versions VersionDef",
    "VersionDef": "1 producer int32, 2 min_consumer int32, 3 bad_consumers [int32]",
    "FunctionDefLibrary": "1 function [FunctionDef]",
    "FunctionDef": "1 signature OpDef, 3 node_def [NodeDef], 4 ret {string}",
    "NodeDef": "1 name string, 2 op string, 3 input [string], 4 device string, 5 attr {AttrValue}",
    "AttrValue": """1 list value=AttrValue.ListValue, 2 s value=bytes, 3 i value=int64, 4 f value=float, 5 b value=bool,
        6 type value=DataType, 7 shape value=TensorShapeProto, 8 tensor value=TensorProto, 9 placeholder value=string,
        10 func value=NameAttrList""",
    "AttrValue.ListValue": """2 s [bytes], 3 i [int64], 4 f [float], 5 b [bool], 6 type [DataType],
        7 shape [TensorShapeProto], 8 tensor [TensorProto], 9 func [NameAttrList]""",
    "NameAttrList": "1 name string, 2 attr {AttrValue}",
    "TensorShapeProto": "2 dim [TensorShapeProto.Dim], 3 unknown_rank bool",
    "TensorShapeProto.Dim": "1 size int64, 2 name string",
    "TensorProto": """1 dtype DataType, 2 tensor_shape TensorShapeProto, 3 version_number int32, 4 tensor_content bytes,
        5 float_val [float], 6 double_val [double], 7 int_val [int32], 8 string_val [bytes], 9 scomplex_val [float],
        10 int64_val [int64], 11 bool_val [bool], 12 dcomplex_val [double], 13 half_val [int32],
        14 resource_handle_val [ResourceHandleProto], 16 uint32_val [uint32], 17 uint64_val [uint64]""",
    "ResourceHandleProto": """1 device string, 2 container string, 3 name string, 4 hash_code uint64,
        5 maybe_type_name string""",
    # Op types
    "OpDef": """1 name string, 2 input_arg [OpDef.ArgDef], 3 output_arg [OpDef.ArgDef], 4 attr [OpDef.AttrDef],
        17 is_stateful bool""",
    "OpDef.ArgDef": """1 name string, 3 type DataType, 4 type_attr string, 5 number_attr string,
        6 type_list_attr string, 16 is_ref bool""",
    "OpDef.AttrDef": """1 name string, 2 type string, 3 default_value AttrValue, 5 has_minimum bool, 6 minimum int64,
        7 allowed_values AttrValue""",
    # Event files
    "Event": """1 wall_time double, 2 step int64, 3 file_version what=string, 4 graph_def what=bytes,
        5 summary what=Summary, 8 tagged_run_metadata what=TaggedRunMetadata, 9 meta_graph_def what=bytes""",
    "Summary": "1 value [Summary.Value]",
    "Summary.Value": """1 tag string, 2 simple_value value=float, 4 image value=Summary.Image,
        5 histo value=HistogramProto, 8 tensor value=TensorProto, 7 node_name string, 9 metadata SummaryMetadata""",
    "Summary.Image": "1 height int32, 2 width int32, 3 colorspace int32, 4 encoded_image_string bytes",
    "SummaryMetadata": "1 plugin_data SummaryMetadata.PluginData, 2 display_name string, 3 summary_description string",
    "SummaryMetadata.PluginData": "1 plugin_name string, 2 content bytes",
    "HistogramProto": """1 min double, 2 max double, 3 num double, 4 sum double, 5 sum_squares double,
        6 bucket_limit [double], 7 bucket [double]""",
    # The times of one run
    "TaggedRunMetadata": "1 tag string, 2 run_metadata bytes",
    "RunMetadata": "1 step_stats StepStats",
    "StepStats": "1 dev_stats [DeviceStepStats]",
    "DeviceStepStats": "1 device string, 2 node_stats [NodeExecStats]",
    "NodeExecStats": """1 node_name string, 2 all_start_micros int64, 4 op_end_rel_micros int64,
        5 all_end_rel_micros int64""",
    # A graph with its collections: a .meta file
    "MetaGraphDef": """1 meta_info_def MetaGraphDef.MetaInfoDef, 2 graph_def GraphDef, 3 saver_def SaverDef,
        4 collection_def {CollectionDef}""",
    "MetaGraphDef.MetaInfoDef": """1 meta_graph_version string, 4 tags [string], 5 tensorflow_version string,
        6 tensorflow_git_version string, 7 stripped_default_attrs bool""",
    "CollectionDef": """1 node_list kind=CollectionDef.NodeList, 2 bytes_list kind=BytesList,
        3 int64_list kind=Int64List, 4 float_list kind=FloatList""",
    "CollectionDef.NodeList": "1 value [string]",
    "VariableDef": """1 variable_name string, 2 initializer_name string, 3 snapshot_name string, 5 is_resource bool,
        6 initial_value_name string, 7 trainable bool""",
    "SaverDef": """1 filename_tensor_name string, 2 save_tensor_name string, 3 restore_op_name string,
        4 max_to_keep int32, 5 sharded bool, 6 keep_checkpoint_every_n_hours float,
        7 version SaverDef.CheckpointFormatVersion""",
    # Checkpoints
    "CheckpointState": """1 model_checkpoint_path string, 2 all_model_checkpoint_paths [string],
        3 all_model_checkpoint_timestamps [double], 4 last_preserved_timestamp double""",
    "BundleHeaderProto": "1 num_shards int32, 2 endianness BundleHeaderProto.Endianness, 3 version VersionDef",
    "BundleEntryProto": """1 dtype DataType, 2 shape TensorShapeProto, 3 shard_id int32, 4 offset int64, 5 size int64,
        6 crc32c fixed32, 7 slices [TensorSliceProto]""",
    "TensorSliceProto": "1 extent [TensorSliceProto.Extent]",
    "TensorSliceProto.Extent": "1 start int64, 2 length has_length=int64",
    # The records of a TFRecord file
    "Example": "1 features Features",
    "SequenceExample": "1 context Features, 2 feature_lists FeatureLists",
    "Features": "1 feature {Feature}",
    "FeatureLists": "1 feature_list {FeatureList}",
    "FeatureList": "1 feature [Feature]",
    "Feature": "1 bytes_list kind=BytesList, 2 float_list kind=FloatList, 3 int64_list kind=Int64List",
    "BytesList": "1 value [bytes]",
    "FloatList": "1 value [float]",
    "Int64List": "1 value [int64]",
}

DTYPE_NAMES = {
    number: f"DT_{c_name(dtype.base_dtype)}{'_ref' * dtype.is_ref}".upper() for number, dtype in BY_ENUM.items()
}
_ENUMS = {
    "DataType": {0: "DT_INVALID", **DTYPE_NAMES},
    "SaverDef.CheckpointFormatVersion": {0: "LEGACY", 1: "V1", 2: "V2"},
    "BundleHeaderProto.Endianness": {0: "LITTLE", 1: "BIG"},
}

_PACKAGE = "tensorflow"
_Field = descriptor_pb2.FieldDescriptorProto


def _add_field(message: Any, number: int, name: str, kind: str) -> None:
    group, _, kind = kind.rpartition("=")
    field = message.field.add(name=name, number=number)
    field.label = _Field.LABEL_REPEATED if kind[0] in "[{" else _Field.LABEL_OPTIONAL
    if group:
        if not message.oneof_decl:
            message.oneof_decl.add(name=group)
        field.oneof_index = 0
    if kind[0] == "{":  # To protobuf, a map is a list of pairs.
        pair = message.nested_type.add(name=name.title().replace("_", "") + "Entry", options={"map_entry": True})
        _add_field(pair, 1, "key", "string")
        _add_field(pair, 2, "value", kind.strip("{}"))
        field.type, field.type_name = _Field.TYPE_MESSAGE, pair.name
    elif (kind := kind.strip("[]")).islower():
        field.type = getattr(_Field, f"TYPE_{kind.upper()}")
    else:
        field.type = _Field.TYPE_ENUM if kind in _ENUMS else _Field.TYPE_MESSAGE
        field.type_name = f".{_PACKAGE}.{kind}"


def _definitions() -> descriptor_pool.DescriptorPool:
    """In a pool of their own, so that they clash with none that TensorFlow or TensorBoard has loaded."""
    file = descriptor_pb2.FileDescriptorProto(name="tfsh.proto", package=_PACKAGE, syntax="proto3")
    made: dict[str, Any] = {}
    for path, fields in _MESSAGES.items():
        outer, _, name = path.rpartition(".")
        made[path] = (made[outer].nested_type if outer else file.message_type).add(name=name)
        for number, field, kind in map(str.split, fields.split(",")):
            _add_field(made[path], int(number), field, kind)
    for path, values in _ENUMS.items():
        outer, _, name = path.rpartition(".")
        enum = made.get(outer, file).enum_type.add(name=name)
        for value, word in values.items():
            enum.value.add(name=word, number=value)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _definitions()


def __getattr__(name: str) -> Any:
    if name not in _MESSAGES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = made = message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"{_PACKAGE}.{name}"))
    return made


def crc32c(data: bytes, so_far: int = 0) -> int:
    """The CRC-32C of some bytes. `so_far` is that of the bytes before them."""
    return google_crc32c.extend(so_far, data)


def masked(checksum: int) -> int:
    """A checksum as files hold it: turned and shifted, since the CRC of bytes that end in their own CRC is constant."""
    return ((checksum >> 15 | checksum << 17) + 0xA282EAD8) & 0xFFFFFFFF
