"""Any graph's drawing holds every node and edge, and fits. Wires are followed by their characters, as an eye would."""

import io
from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.api import open_workspace
from tfsh.display.diagram.canvas import Canvas
from tfsh.display.diagram.drawing import Drawing
from tfsh.display.diagram.folding import Level
from tfsh.display.diagram.svg import to_svg
from tfsh.display.plain import PlainOutput
from tfsh.display.view import columns, text_of

UP, DOWN, LEFT, RIGHT = (0, -1), (0, 1), (-1, 0), (1, 0)
WAYS = {
    character: ways
    for characters, ways in {
        "│╎┃": {UP, DOWN}, "─╌━": {LEFT, RIGHT}, "╯┛": {UP, LEFT}, "╰┗": {UP, RIGHT}, "╮┓": {DOWN, LEFT},
        "╭┏": {DOWN, RIGHT}, "┤┫": {UP, DOWN, LEFT}, "├┣": {UP, DOWN, RIGHT}, "┴┻": {UP, LEFT, RIGHT},
        "┬┳": {DOWN, LEFT, RIGHT}, "┼╋": {UP, DOWN, LEFT, RIGHT},
    }.items()
    for character in characters
}  # fmt: skip
FORMS = [
    "placeholder f32[2]",
    "const [1.0, 2.0]",
    "var [1.0, 2.0]",
    "{a} - {b}",
    "{a} / {b}",
    "{a} * 2 + {b}",
    "tanh({a})",
    "add_n([{many}])",
    'identity({a}, name="a_scope_with_a_long_name/and_a_node_with_a_longer_one")',
    "cond(reduce_sum({a}) > 0, lambda: {a} + {b}, lambda: {b})",
    "while_loop(lambda v: reduce_sum(v) < 9, lambda v: v + {b}, [{a} + 1])",
]
BLOCKS = ["{}", "{}", "{}", 'with name_scope("s/") {{ {} }}', 'with device("/cpu:1") {{ {} }}', "with {wait} {{ {} }}"]


@st.composite
def programs(draw):
    lines = ["t0 = placeholder f32[2]"]
    for number in range(1, draw(st.integers(1, 30))):
        earlier = st.integers(0, number - 1).map("t{}".format)
        many = ", ".join(draw(st.lists(earlier, min_size=2, max_size=14)))
        form = draw(st.sampled_from(FORMS)).format(a=draw(earlier), b=draw(earlier), many=many)
        wait = f"control_dependencies([{draw(earlier)}])"
        lines.append(draw(st.sampled_from(BLOCKS)).format(f"t{number} = {form}", wait=wait))
    return "\n".join(lines)


def drawn(program, everything, level):
    workspace = open_workspace(PlainOutput(io.StringIO(), io.StringIO()))
    workspace.execute(program)
    ops = workspace.context.graph.operations
    devices = {op: op.device[-5:] or "CPU:0" for op in ops} if any(op.device for op in ops) else {}
    return ops, Drawing(ops, devices, everything=everything, level=level)


def follow(grid, x, y, inlets):
    """The inlets that the wire entering (x, y) from above reaches. It may have no loose end."""
    reached, pending = set(), [(x, y, DOWN)]
    while pending:
        x, y, heading = pending.pop()
        if (x, y) in inlets:
            assert heading == DOWN
            assert grid[y][x] in "▼▽┴╧"
            reached.add((x, y))
            continue
        ways, back = WAYS[grid[y][x]], (-heading[0], -heading[1])
        if back not in ways:
            assert ways == {UP, DOWN}, "a wire may only pass behind an upright one"
            ways = {heading}
        pending += [(x + dx, y + dy, (dx, dy)) for dx, dy in ways - {back}]
    return reached


@settings(max_examples=25)
@given(programs(), st.integers(60, 130), st.booleans(), st.sampled_from([Level.ROOMY, Level.SLIM]))
def test_every_edge_can_be_followed_and_the_drawing_fits(program, width, everything, level):
    _, drawing = drawn(program, everything, level)
    layout = drawing.layout(width)
    canvas = Canvas(layout)
    grid = [text_of(line) for line in canvas.lines()]
    tiles = {tile.box: tile for row in layout.rows for tile in row if tile.box}
    inlets = {(port.x, canvas.tops[box]): port.edge for box, tile in tiles.items() for port in tile.top}
    followed = []
    for box, tile in tiles.items():
        for number, line in enumerate(tile.text, canvas.tops[box] + 1):
            assert grid[number][tile.x + 2 :].startswith(text_of(line))
        for port in (port for port in tile.bottom if port.wired):
            for inlet in follow(grid, port.x, canvas.tops[box] + tile.height + bool(port.label), inlets):
                edge = inlets[inlet]
                assert edge.signal == port.net.signal
                assert box is (edge.target if port.net.climbing else edge.source)
                followed.append(edge)
    assert set(tiles) == set(drawing.diagram.boxes)
    assert len(followed) + len(layout.named) == len(drawing.diagram.edges)
    assert {*followed, *layout.named} == set(drawing.diagram.edges)
    for edge in layout.named:
        words = "".join(map(text_of, tiles[edge.target].text)).replace(" ", "")
        assert edge.signal.name.replace(" ", "") in words
    assert max(map(columns, drawing.plain(width).splitlines())) <= width
    assert len(ElementTree.fromstring(to_svg(layout)).findall("{*}g")) == len(tiles)


@settings(max_examples=25)
@given(programs(), st.booleans(), st.sampled_from(Level))
def test_every_node_is_in_one_box_and_every_edge_between_boxes_is_kept(program, everything, level):
    ops, drawing = drawn(program, everything, level)
    boxes, edges, _ = drawing.diagram
    assert sorted(op.id for box in boxes for op in box.ops) == [op.id for op in ops]
    box_of = {op: box for box in boxes for op in box.ops}
    sender = {edge.target: edge.source for edge in edges if edge.target.kind == "transfer"}
    joined = {(sender.get(edge.source, edge.source), edge.target) for edge in edges if edge.target not in sender}
    wanted = {(box_of[other], box_of[op]) for op in ops for other in op.predecessors}
    assert joined == {(source, target) for source, target in wanted if source is not target}
