"""TensorFlow's protocol buffer messages. Importing this loads protobuf, so do it where first needed.

The definitions come from tensorboardX, with the few parts added that its copy lacks.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from tfsh.graph.dtypes import BY_ENUM

_PACKAGE = "tensorboardX"
# Each file comes after those that it refers to.
_FILES = ("types", "tensor_shape", "resource_handle", "tensor", "attr_value", "node_def", "versions", "graph")
_LOG_FILES = ("summary", "event")


def _borrow(*names: str) -> list[Any]:
    """Import modules of tensorboardX without its ``__init__``, which loads PyTorch wherever that is installed."""
    spec = None if _PACKAGE in sys.modules else importlib.util.find_spec(_PACKAGE)
    if spec is not None:
        sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    try:
        return [importlib.import_module(f"{_PACKAGE}.{name}") for name in names]
    finally:
        if spec is not None:
            for name in [name for name in sys.modules if name.partition(".")[0] == _PACKAGE]:
                del sys.modules[name]


def _complete(types: descriptor_pb2.FileDescriptorProto, tensor: descriptor_pb2.FileDescriptorProto) -> None:
    """Add the dtypes that are newer than tensorboardX's copy, and the fields that hold their values."""
    values = types.enum_type[0].value
    for number in sorted(BY_ENUM.keys() - {value.number for value in values}):
        values.add(name=f"DT_{BY_ENUM[number].name.upper()}", number=number)
    fields, kinds = tensor.message_type[0].field, descriptor_pb2.FieldDescriptorProto
    for name, number, kind in (("uint32_val", 16, kinds.TYPE_UINT32), ("uint64_val", 17, kinds.TYPE_UINT64)):
        if all(field.number != number for field in fields):
            fields.add(name=name, number=number, type=kind, label=kinds.LABEL_REPEATED)


def _add_library(graph: descriptor_pb2.FileDescriptorProto) -> None:
    """Add just enough of a GraphDef's library to read the names of its functions."""
    kinds, holder = descriptor_pb2.FieldDescriptorProto, graph.message_type[0]
    for name, number, label, type_name in (
        ("library", 2, kinds.LABEL_OPTIONAL, "FunctionDefLibrary"),
        ("function", 1, kinds.LABEL_REPEATED, "FunctionDef"),
        ("signature", 1, kinds.LABEL_OPTIONAL, "FunctionSignature"),
    ):
        full_name = f".{_PACKAGE}.{type_name}"
        holder.field.add(name=name, number=number, type=kinds.TYPE_MESSAGE, label=label, type_name=full_name)
        holder = graph.message_type.add(name=type_name)
    holder.field.add(name="name", number=1, type=kinds.TYPE_STRING, label=kinds.LABEL_OPTIONAL)


def _load() -> tuple[Any, Any]:
    names = _FILES + _LOG_FILES
    checksums, *modules = _borrow("crc32c", *(f"proto.{name}_pb2" for name in names))
    files = {
        name: descriptor_pb2.FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        for name, module in zip(names, modules, strict=True)
    }
    _complete(files["types"], files["tensor"])
    _add_library(files["graph"])
    pool = descriptor_pool.DescriptorPool()
    for file in files.values():
        pool.Add(file)
    return pool, checksums.crc32c


_POOL, crc32c = _load()


def _message(name: str) -> Any:
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"{_PACKAGE}.{name}"))


AttrValue = _message("AttrValue")
NodeDef = _message("NodeDef")
GraphDef = _message("GraphDef")
Summary = _message("Summary")
Event = _message("Event")
