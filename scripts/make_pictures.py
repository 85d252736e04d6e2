"""Make the manual's pictures from real output: python scripts/make_pictures.py [FOLDER]"""

import io
import os
import sys
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import SVG_EXPORT_THEME
from rich.text import Text

from tfsh.api import open_workspace
from tfsh.display.code import highlight
from tfsh.display.terminal import TerminalOutput
from tfsh.errors import TfshError
from tfsh.lang.syntax.transcripts import PROMPT

WIDTH = 68
WIDER = {"monitor": 80, "backprop": 80}
SUM = ["x = placeholder f32[?]", "a = const 3.0", "z = x * a + 1"]
MODEL = """
x = placeholder f32[?, 4] name="x"
W = var zeros([4, 3]) name="W"
b = var zeros([3]) name="b"
scores = x @ W + b
guess = softmax(scores)
"""
DEEP_SIGMOIDS = """
np.random.seed(0); set_random_seed(1)
X = np.random.randn(64, 4); Y = np.argmax(X[:, :3], axis=1)
x = placeholder f32[?, 4]; y = placeholder i64[?]
h = x
for i in range(8) { h = layers.dense(h, 16, activation=sigmoid) }
logits = layers.dense(h, 3)
loss = losses.sparse_softmax_cross_entropy(y, logits)
train = sgd(0.3).minimize(loss)
init
"""
TRAINING = ["monitor", "for i in range(200) { run train feed x=X, y=Y }", "monitor"]
# For each picture: what has been typed before it starts, and what is typed in it.
SESSIONS = {
    "draw": ([], [*SUM, "draw z", "run z feed x=[1, 2]"]),
    "trace": ([*SUM, "loss = square(z)"], ["trace z feed x=[1, 2]"]),
    "error": ([], ["x = placeholder f32[?, 5]", "w = var zeros([3, 8])", "y = x @ w"]),
    "monitor": ([DEEP_SIGMOIDS], TRAINING),
    "backprop": ([DEEP_SIGMOIDS], ["backprop loss feed x=X, y=Y"]),
}
# rich's own template fetches a font. This one takes the reader's.
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
.{unique_id}-matrix {{ font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace; font-size: {char_height}px; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def session_picture(before: list[str], typed: list[str], width: int) -> str:
    screen = Console(file=io.StringIO(), width=width, record=True)
    stream = io.StringIO()
    workspace = open_workspace(TerminalOutput(stream, stream, width))
    for line in before:
        workspace.execute(line)
    for line in typed:
        screen.print(Text.assemble((PROMPT, "bold green"), *highlight(line, workspace.commands)[0]))
        start = stream.tell()
        try:
            workspace.execute(line)
        except TfshError as error:
            workspace.report(error)
        if shown := stream.getvalue()[start:].rstrip("\n"):
            screen.print(Text.from_ansi(shown))
    return screen.export_svg(title="", theme=SVG_EXPORT_THEME, code_format=TEMPLATE, font_aspect_ratio=0.602)


def main(folder: Path) -> None:
    os.environ.update(FORCE_COLOR="1", TERM="xterm", NO_COLOR="")
    folder.mkdir(parents=True, exist_ok=True)
    for name, (before, typed) in SESSIONS.items():
        picture = session_picture(before, typed, WIDER.get(name, WIDTH))
        (folder / f"{name}.svg").write_text(picture, encoding="utf-8")
    workspace = open_workspace(TerminalOutput(io.StringIO()))
    workspace.context.files.folder = folder
    workspace.execute(MODEL + 'draw guess file="graph.svg"')


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "docs" / "pictures")
