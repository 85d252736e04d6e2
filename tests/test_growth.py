"""The work grows in step with the program, counted in lines of Python so that no clock is needed."""

import sys

import pytest

CHAIN = "x = placeholder f32[]; h = x; for _ in range(n) { h = sin(h) + x }"
WORK = {
    "build and run": ("", f"{CHAIN}; r = run h feed x=1"),
    "gradients": (CHAIN, "r = gradients(h, x)"),
    "ops": (CHAIN, "ops"),
    "export and import": (CHAIN, 'export "a.pb"; export "a.py"; reset; import "a.pb"'),
    "add a node and run it": ("v = var 1.; init", "for i in range(n) { r = run v + i }"),
    "many variables": ("", "t = adam(0.1).minimize(add_n([(var 1.) for i in range(n // 4)])); init; run t"),
    "default scopes": ("", 'for i in range(n) { with variable_scope(none, "s"), variable_scope(none, "t") { } }'),
    "scopes entered again": (
        'for i in range(n) { with variable_scope(f"s{i}") as s { } }',
        "for i in range(n) { with variable_scope(s) { } }",
    ),
    "names that are taken": (
        'for i in range(n) { c = const 1 name=f"c_{i + 1}" }',
        'for i in range(n) { c = const 1 name="c" }',
    ),
}


@pytest.mark.parametrize(("setup", "work"), WORK.values(), ids=WORK)
def test_work_grows_in_step(run_tfs, setup, work):
    def lines_run(n):
        run_tfs(f"reset; n = {n}; {setup}")
        lines, earlier = 0, sys.gettrace()

        def count(*_):
            nonlocal lines
            lines += 1
            return count

        sys.settrace(count)
        try:
            run_tfs(work)
        finally:
            sys.settrace(earlier)
        return lines

    lines_run(8)  # The first time loads modules.
    assert lines_run(400) < 4.6 * lines_run(100)
