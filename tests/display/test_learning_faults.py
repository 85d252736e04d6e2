"""One classifier, broken in five ways. The views alone tell which is which, and a healthy one gets no remark."""

import re

import pytest

CLASSIFIER = """
np.random.seed(0); set_random_seed(1)
X = np.random.randn(64, 4); Y = np.argmax(X[:, :3], axis=1)
x = placeholder f32[?, 4]; y = placeholder i64[?]
h = x
for i in range({depth}) {{ h = {layer} }}
logits = layers.dense({last}, 3)
loss = losses.sparse_softmax_cross_entropy(y, logits)
train = {optimizer}.minimize(loss)
init
monitor
for i in range(40) {{ run train feed x=X, y=Y }}
"""
HEALTHY = {"depth": 2, "layer": "layers.dense(h, 16, activation=relu)", "last": "h", "optimizer": "sgd(0.3)"}
BY_HAND = "relu(h @ (var truncated_normal([h.shape[1].value, 16], stddev=0.4)) + (var fill([16], {})))"
FAULTS = {
    "dead relus": {"layer": "layers.dense(h, 16, activation=relu, bias_initializer=constant_initializer(-5))"},
    "dead relus by hand": {"layer": BY_HAND.format("-5.0")},
    "too high": {"optimizer": "sgd(30.0)"},
    "too high for adam": {"optimizer": "adam(5.0)"},
    "too low": {"optimizer": "sgd(1e-5)"},
    "too low for adam": {"optimizer": "adam(1e-6)"},
    "sigmoids": {"depth": 8, "layer": "layers.dense(h, 16, activation=sigmoid)"},
    "large weights": {"layer": "layers.dense(h, 16, tanh, kernel_initializer=random_normal_initializer(0, 99))"},
    "a large bias": {"depth": 1, "layer": "layers.dense(h, 16, sigmoid, bias_initializer=constant_initializer(50))"},
    "cut": {"last": "stop_gradient(h)"},
    "cut by rounding": {"last": "cast(cast(h, i32), f32)"},
}


@pytest.fixture
def views(run_tfs):
    """The remarks of `monitor` and of `backprop`, after training with these changes."""

    def train(changes):
        run_tfs(CLASSIFIER.format(**HEALTHY | changes))
        return re.findall("! (.*)", run_tfs("monitor")), re.findall("↑ (.*)", run_tfs("backprop loss feed x=X, y=Y"))

    return train


@pytest.mark.parametrize(
    ("fault", "verdict", "remark"),
    [
        ("dead relus", "dense: all of its relus are off", "dies: 100% of the relus"),
        ("dead relus by hand", "layer 1: all of its relus are off", "dies: 100% of the relus"),
        ("too high", "the rate is too high", None),
        ("too high for adam", "the rate is too high", None),
        ("too low", "the rate is too low", ""),
        ("too low for adam", "the rate is too low", ""),
        ("sigmoids", "dense: the gradient vanishes", "vanishes: "),
        ("large weights", "dense: nearly all of its tanhs are saturated", "dies: "),
        ("a large bias", "dense: all of its sigmoids are saturated", "dies: 100% of the sigmoids"),
        ("cut", "dense_1: the gradient is cut: StopGradient on line 7", "cut: StopGradient on line 7"),
        ("cut by rounding", "dense_1: the gradient is cut: Cast on line 7", "cut: Cast on line 7"),
    ],
)
def test_each_fault_gets_its_own_verdict_and_no_other(views, fault, verdict, remark):
    verdicts, remarks = views(FAULTS[fault])
    assert [each[: len(verdict)] for each in verdicts] == [verdict]
    if remark is not None:
        assert [each[: len(remark)] for each in remarks] == [remark] * bool(remark)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"optimizer": "adam(0.001)"},
        {"optimizer": "adam(0.05)"},
        {"optimizer": "sgd(0.01)"},
        {"layer": BY_HAND.format("0.1")},
        {"layer": "layers.dense(h, 16, activation=sigmoid)"},
        {"layer": "layers.dense(h, 16, activation=tanh)", "optimizer": "MomentumOptimizer(0.2, 0.9)"},
        {"layer": "relu(layers.batch_normalization(layers.dense(h, 16), training=true))"},
        {"last": "nn.dropout(h, keep_prob=0.5)"},
        {"last": "h + stop_gradient(h)", "optimizer": "sgd(0.1)"},
    ],
    ids=str,
)
def test_a_healthy_classifier_gets_no_remark(views, changes):
    assert views(changes) == ([], [])


def test_weights_that_start_at_zero_show_too_low_a_rate_by_staying_there(run_tfs):
    for rate, expected in ((1e-6, ["the weights have hardly left zero"]), (0.3, [])):
        program = CLASSIFIER.format(**HEALTHY | {"depth": 0, "optimizer": f"sgd({rate})"})
        run_tfs("reset\nmonitor off" + program.replace("layers.dense(h, 3)", "x @ (var zeros([4, 3]))"))
        assert re.findall("! .* yet (.*)", run_tfs("monitor")) == expected


@pytest.mark.parametrize(("weight", "expected"), [(-50.0, ["all of its sigmoids are saturated"]), (50.0, [])])
def test_a_saturated_last_layer_gets_a_verdict_only_if_it_is_wrong(run_tfs, weight, expected):
    run_tfs(f"""
        x = const [[-1.0], [1.0]]; p = sigmoid(x @ (var [[{weight}]]))
        train = sgd(0.3).minimize(reduce_mean(square(p - [[0.0], [1.0]])))
        init; monitor; for i in range(30) {{ run train }}
    """)
    assert re.findall(r"! \w+: ([^,]*)", run_tfs("monitor")) == expected
