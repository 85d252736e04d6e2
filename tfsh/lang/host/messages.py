"""Protocol messages as the language sees them: they print as text, and offer a few plain fields."""

from __future__ import annotations

from typing import Any


def for_programs(value: Any) -> Any:
    """What a function or an attribute gave, with protobuf's own objects hidden."""
    return Proto(value) if hasattr(type(value), "SerializeToString") else value


class Proto:
    """A protobuf message. It prints in text format; a GraphDef offers its nodes, and some others their plain fields."""

    _FIELDS = (
        ("GraphDef", ("node",)),
        ("NodeDef", ("name", "op", "input", "device")),
        ("CheckpointState", ("model_checkpoint_path", "all_model_checkpoint_paths")),
        ("Example", ("SerializeToString",)),
    )

    def __init__(self, message: Any) -> None:
        self.message = message
        self.MEMBERS = dict(self._FIELDS).get(message.DESCRIPTOR.name, ())

    def __getattr__(self, name: str) -> Any:
        if name not in self.MEMBERS:
            raise AttributeError(name)
        field = getattr(self.message, name)
        if name == "node":
            return [Proto(node) for node in field]
        return field if isinstance(field, str) or callable(field) else list(field)

    def __repr__(self) -> str:
        from tfsh.formats import protos

        return protos.proto_text(self.message)
