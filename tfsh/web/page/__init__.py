"""The Python side of the browser's page. It answers the requests whose types are in `web/src/page/requests.ts`."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tfsh.web.page import course, editing
from tfsh.web.page.drawing import GraphPane
from tfsh.web.page.home import Home
from tfsh.web.page.output import PageOutput
from tfsh.web.page.running import Runner


def connect(emit: Callable[[str], object]) -> Callable[[str], str]:
    """Gives the function that answers a request. What a program shows meanwhile goes to `emit`."""
    output = PageOutput(lambda event: emit(json.dumps(event)))
    runner, home = Runner(output), Home(Path.home())
    workspace, pane = runner.workspace, GraphPane(runner.workspace)
    actions: dict[str, Callable[..., Any]] = {
        "enter": runner.enter,
        "run": runner.run_file,
        "replay": runner.replay,
        "graph": pane.redrawn,
        "node": pane.about,
        "course": lambda: course.outline(workspace),
        "task": lambda: course.task_text(workspace),
        "read": lambda **given: editing.read(workspace, **given),
        "next": lambda text: editing.next_line(workspace, text),
        "complete": lambda **given: editing.offers(workspace, **given),
        "decode": editing.decode,
        "put": home.put,
        "changes": home.changes,
    }

    def answer(request: str) -> str:
        given = json.loads(request)
        action, output.columns = actions[given.pop("do")], given.pop("columns", output.columns)
        try:
            return json.dumps(action(**given))
        except KeyboardInterrupt:
            return "null"
        except Exception as fault:
            workspace.report(fault)
            return "null"
        finally:
            output.flush()

    return answer
