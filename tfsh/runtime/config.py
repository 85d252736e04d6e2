"""A session's options. As in TensorFlow, a program may set each field after making them."""

from __future__ import annotations

from typing import Any, ClassVar

from tfsh.catalog import in_python
from tfsh.errors import TfshAttributeError, TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.wording import nearest

_MOST_DEVICES = 64


class Options:
    """Named settings. `FIELDS` gives the type of each, which also makes its default."""

    FIELDS: ClassVar[dict[str, type]] = {}

    def __init__(self, **given: Any) -> None:
        vars(self).update({name: kind() for name, kind in self.FIELDS.items()})
        for name, value in given.items():
            if value is not None:
                setattr(self, name, value)

    def __setattr__(self, name: str, value: object) -> None:
        if name not in self.FIELDS:
            meant = nearest(name, self.FIELDS)
            advice = f"did you mean `{meant}`?" if meant else f"it has: {', '.join(self.FIELDS)}"
            raise TfshAttributeError("unknown-attribute", f"{self._name} has no field `{name}`", help=advice)
        super().__setattr__(name, value)

    @property
    def _name(self) -> str:
        return self.entry.paths[0]  # type: ignore[attr-defined]

    def __bool__(self) -> bool:
        """Whether any field has been set."""
        return any(vars(self).values())

    def __repr__(self) -> str:
        return f"{self._name}({', '.join(f'{name}={value}' for name, value in vars(self).items() if value)})"


@in_python("GPUOptions")
class GPUOptions(Options):
    """These change nothing: tfsh takes a GPU's memory only as it needs it."""

    FIELDS: ClassVar = {
        "per_process_gpu_memory_fraction": float,
        "allow_growth": bool,
        "allocator_type": str,
        "visible_device_list": str,
        "force_gpu_compatible": bool,
    }


@in_python("OptimizerOptions")
class OptimizerOptions(Options):
    """These change nothing: tfsh runs a graph as it was built."""

    L0, L1, OFF, DEFAULT, ON_1, ON_2 = -1, 0, -1, 0, 1, 2
    FIELDS: ClassVar = {
        "opt_level": int,
        "global_jit_level": int,
        "do_common_subexpression_elimination": bool,
        "do_constant_folding": bool,
        "do_function_inlining": bool,
    }


@in_python("GraphOptions")
class GraphOptions(Options):
    FIELDS: ClassVar = {"optimizer_options": OptimizerOptions, "infer_shapes": bool}


@function(
    "ConfigProto",
    example='s = Session(config=ConfigProto(device_count={"CPU": 2}))\n[d.name for d in s.list_devices()]',
)
class Config(Options):
    """Options for a `Session`.

    `device_count` says how many devices of each type to use. With `allow_soft_placement`, a node whose
    device is missing runs on another. `log_device_placement` prints each node's device. The others are
    accepted and change nothing, because tfsh runs one node at a time.
    """

    FIELDS: ClassVar = {
        "device_count": dict,
        "allow_soft_placement": bool,
        "log_device_placement": bool,
        "intra_op_parallelism_threads": int,
        "inter_op_parallelism_threads": int,
        "operation_timeout_in_ms": int,
        "gpu_options": GPUOptions,
        "graph_options": GraphOptions,
    }
    device_count: dict[str, int]
    allow_soft_placement: bool
    log_device_placement: bool

    def __init__(
        self,
        *,
        device_count: Any = None,
        allow_soft_placement: bool = False,
        log_device_placement: bool = False,
        intra_op_parallelism_threads: int = 0,
        inter_op_parallelism_threads: int = 0,
        operation_timeout_in_ms: int = 0,
        gpu_options: Any = None,
        graph_options: Any = None,
    ) -> None:
        super().__init__(
            device_count=None if device_count is None else _checked_counts(device_count),
            allow_soft_placement=bool(allow_soft_placement),
            log_device_placement=bool(log_device_placement),
            intra_op_parallelism_threads=intra_op_parallelism_threads,
            inter_op_parallelism_threads=inter_op_parallelism_threads,
            operation_timeout_in_ms=operation_timeout_in_ms,
            gpu_options=gpu_options,
            graph_options=graph_options,
        )

    def checked(self) -> Config:
        """A copy for a session to keep, which later changes do not reach."""
        return Config(**vars(self))


def _checked_counts(counts: Any) -> dict[str, int]:
    example = 'write `device_count={"CPU": 2}`'
    if not isinstance(counts, dict) or not all(isinstance(k, str) and isinstance(n, int) for k, n in counts.items()):
        raise TfshTypeError("bad-argument", "device_count maps device types to whole numbers", help=example)
    if not 1 <= counts.get("CPU", 1) <= _MOST_DEVICES:
        raise TfshValueError("bad-argument", f"a session has from 1 to {_MOST_DEVICES} CPU devices", help=example)
    if any(count < 0 for count in counts.values()):
        raise TfshValueError("bad-argument", "a count of devices cannot be negative", help=example)
    return dict(counts)
