"""The kernel, through Jupyter's own protocol, and the example notebooks."""

import json
import re
import sys
from pathlib import Path

import jupyter_kernel_test
import nbformat
import pytest
from nbclient import NotebookClient

from tfsh import cli

EXAMPLES = Path(__file__).parents[2] / "examples"


def of_type(messages, kind):
    return [each["content"] for each in messages if each["msg_type"] == kind]


@pytest.mark.usefixtures("registered")
class TestProtocol(jupyter_kernel_test.KernelTests):
    kernel_name = language_name = "tfsh"
    file_extension = ".tfs"
    code_hello_world = 'print "hello, world"'
    code_stderr = "v = var 1.0\nv += 1"
    completion_samples = ({"text": "reduce_su", "matches": {"reduce_sum"}},)
    complete_code_samples = ("1 + 2", "for i in range(2):\n  print i\n", "x = = 1")
    incomplete_code_samples = ("matmul(a,", "for i in range(2):")
    code_generate_error = "run placeholder f32"
    code_execute_result = ({"code": "1 + 2", "result": "3"},)
    code_display_data = ({"code": "draw const 1", "mime": "text/html"},)
    code_inspect_sample = "matmul"

    def run_cell(self, code, **options):
        self.flush_channels()
        reply, messages = self.execute_helper(code, timeout=60, **options)
        return reply["content"], messages

    def test_an_error_has_its_kind_and_report(self):
        reply, messages = self.run_cell("print 1\nnothing_here")
        assert (reply["status"], reply["ename"]) == ("error", "NameError")
        assert "error[unknown-name]" in reply["traceback"][0]
        assert [each["msg_type"] for each in messages] == ["stream", "error"]

    def test_a_silent_cell_shows_nothing(self):
        self.flush_channels()
        shown = []
        self.kc.execute_interactive("print 1; 2; draw const 1", silent=True, output_hook=shown.append, timeout=60)
        assert {each["msg_type"] for each in shown} == {"status"}

    def test_an_interrupt_keeps_the_workspace_and_the_monitor_is_one_display(self):
        self.run_cell("reset; w = var 5.0; loss = w * w; train = sgd(1e-6).minimize(loss); init; monitor on")
        shown = []

        def hear(message):
            shown.append(message)
            if message["msg_type"] == "update_display_data" and len(of_type(shown, "update_display_data")) == 1:
                self.km.interrupt_kernel()

        code = "while true { run train }"
        reply = self.kc.execute_interactive(code, output_hook=hear, timeout=60, stop_on_error=False)["content"]
        assert reply["ename"] == "KeyboardInterrupt"
        (panel,) = [each for each in of_type(shown, "display_data") if "loss" in each["data"]["text/plain"]]
        assert of_type(shown, "update_display_data")[-1]["transient"] == panel["transient"]
        _, messages = self.run_cell("monitor off; moved = run w; print moved < 5")
        assert of_type(messages, "stream")[-1]["text"].lower().endswith("true\n")

    def test_a_lesson(self):
        self.run_cell("lesson 1")
        reply, messages = self.run_cell("c = a + b\ncheck\nlesson stop")
        assert reply["status"] == "ok"
        assert "✓" in of_type(messages, "display_data")[0]["data"]["text/plain"]


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.ipynb")), ids=lambda example: example.stem)
def test_an_example_notebook_learns(example, registered):
    notebook = NotebookClient(nbformat.read(example, 4), timeout=120, startup_timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    streams = [each for each in outputs if each.output_type == "stream"]
    assert [each.text for each in streams if each.name == "stderr"] == []
    assert "y = 3.00x + 1.00" in "".join(each.text for each in streams)
    assert any("image/svg+xml" in each.get("data", {}).get("text/html", "") for each in outputs)


@pytest.mark.parametrize("flags", [[], ["--user"], ["--sys-prefix"]])
def test_where_the_kernel_is_registered(flags, home, tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("JUPYTER_DATA_DIR", raising=False)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert cli.main(["kernel", "install", *flags]) == 0
    folder = Path(re.findall("in (.*)", capsys.readouterr().out)[0])
    assert folder.is_relative_to(tmp_path if "--sys-prefix" in flags else home)
    assert json.loads((folder / "kernel.json").read_text())["argv"][0] == sys.executable


def test_a_prefix_that_cannot_be_written(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert cli.main(["kernel", "install", "--prefix", str(tmp_path / "file")]) == 1
    assert "error[cannot-write]" in capsys.readouterr().err


def test_without_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    assert cli.main(["kernel", "install"]) == 1
    assert "pip install ipykernel" in capsys.readouterr().err
