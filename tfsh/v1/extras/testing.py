"""`tf.test`: unittest's `TestCase` with sessions and comparisons of arrays, and a check of gradients."""

from __future__ import annotations

import contextlib
import random
import tempfile
import unittest
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfsh.graph.nodes import Node
from tfsh.library.gradients import gradients
from tfsh.ops.random.seeds import DEFAULT_GRAPH_SEED
from tfsh.runtime.context import current_context
from tfsh.runtime.session import Session
from tfsh.v1.modules import module_at

__all__ = ["TestCase", "compute_gradient", "compute_gradient_error", "main"]
__unittest = True  # unittest leaves this module's frames out of its reports.

main = unittest.main


class TestCase(unittest.TestCase):
    """Each test starts with a new default graph, and with the same seeds."""

    _cached: Session | None = None

    def setUp(self) -> None:
        random.seed(DEFAULT_GRAPH_SEED)
        np.random.seed(DEFAULT_GRAPH_SEED)
        current_context().reset()
        current_context().graph.seed = DEFAULT_GRAPH_SEED

    def get_temp_dir(self) -> str:
        if "_folder" not in vars(self):
            self._folder: str = self.enterContext(tempfile.TemporaryDirectory())
        return self._folder

    def session(self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False) -> Session:
        return Session(graph=graph, config=config)

    @contextlib.contextmanager
    def cached_session(self, graph: Any = None, config: Any = None, **devices: bool) -> Iterator[Session]:
        """The same session each time in one test, so that variables keep their values."""
        if self._cached is None or graph not in (None, self._cached.graph):
            self._cached = self.session(graph, config, **devices)
            self.addCleanup(self._cached.close)
        with self._cached.graph.as_default(), self._cached.as_default():
            yield self._cached

    def __getattr__(self, name: str) -> Any:
        # As a method, `test_session` would be taken for a test.
        return self.cached_session if name == "test_session" else object.__getattribute__(self, name)

    def evaluate(self, tensors: Any) -> Any:
        if session := current_context().default_session:
            return session.run(tensors)
        with self.cached_session() as session:
            return session.run(tensors)

    def _array(self, value: Any) -> np.ndarray[Any, Any]:
        return np.asarray(self.evaluate(value) if isinstance(value, Node) else value)

    def _pairs(self, a: Any, b: Any) -> Iterator[tuple[Any, Any]]:
        """Dicts are compared key by key. Arrays must have the same shape: none is broadcast."""
        if isinstance(a, dict) and isinstance(b, dict):
            self.assertEqual(a.keys(), b.keys())
            for key in a:
                yield from self._pairs(a[key], b[key])
        else:
            a, b = self._array(a), self._array(b)
            self.assertEqual(a.shape, b.shape, "the shapes differ")
            yield a, b

    def assertAllEqual(self, a: Any, b: Any, msg: str | None = None) -> None:
        for first, second in self._pairs(a, b):
            np.testing.assert_array_equal(first, second, err_msg=msg or "")

    def assertAllClose(self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: str | None = None) -> None:
        for first, second in self._pairs(a, b):
            np.testing.assert_allclose(first, second, rtol, atol, err_msg=msg or "")

    def assertNotAllClose(self, a: Any, b: Any, **tolerances: Any) -> None:
        with self.assertRaises(AssertionError, msg="the two are close in every element"):
            self.assertAllClose(a, b, **tolerances)

    def assertNear(self, f1: Any, f2: Any, err: float, msg: str | None = None) -> None:
        self.assertAllClose(f1, f2, 0, err, msg)

    assertArrayNear = assertNDArrayNear = assertNear

    def assertShapeEqual(self, np_array: Any, tf_tensor: Any, msg: str | None = None) -> None:
        self.assertEqual(list(np_array.shape), tf_tensor.shape.as_list(), msg)

    def assertRaisesOpError(self, expected_err_re: str) -> Any:
        return self.assertRaisesRegex(module_at("errors").OpError, expected_err_re)


def compute_gradient(
    x: Any,
    x_shape: Any,
    y: Any,
    y_shape: Any,
    x_init_value: Any = None,
    delta: float = 1e-3,
    extra_feed_dict: Any = None,
) -> Any:
    """The Jacobian from `gradients`, and that from finite differences: a row for each element of x."""
    if isinstance(x, list):
        starts = x_init_value or [None] * len(x)
        each = zip(x, x_shape, starts, strict=True)
        return [compute_gradient(one, shape, y, y_shape, start, delta, extra_feed_dict) for one, shape, start in each]
    session, tf = current_context().session, module_at("")
    point = np.array(np.random.random_sample(x_shape) if x_init_value is None else x_init_value, x.dtype.numpy)
    weights = tf.placeholder(y.dtype.base_dtype, y_shape)
    (slope,) = gradients([y], [x], [weights])
    slope = tf.zeros_like(x) if slope is None else tf.convert_to_tensor(slope)

    def run(fetch: Any, feeds: dict[Any, Any]) -> Any:
        return np.ravel(session.run(fetch, {**(extra_feed_dict or {}), x: point, **feeds}))

    units = np.eye(int(np.prod(y_shape))).reshape(-1, *y_shape)
    steps = delta * np.eye(point.size).reshape(-1, *point.shape)
    numeric = [(run(y, {x: point + step}) - run(y, {x: point - step})) / (2 * delta) for step in steps]
    return np.transpose([run(slope, {weights: unit}) for unit in units]), np.array(numeric)


def compute_gradient_error(*arguments: Any, **options: Any) -> float:
    """The largest gap between the two Jacobians of `compute_gradient`."""
    found = compute_gradient(*arguments, **options)
    return max(
        np.abs(ours - numeric).max(initial=0) for ours, numeric in (found if isinstance(found, list) else [found])
    )
