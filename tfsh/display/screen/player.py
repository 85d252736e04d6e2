"""A drawing that pans, zooms, opens and plays: a still picture inside an element that `player.js` brings to life."""

from __future__ import annotations

import gzip
import json
from base64 import b64encode
from importlib.resources import files

from tfsh.display.brief import some_of
from tfsh.display.screen.plays import Play
from tfsh.display.screen.scenes import Scene, as_data, scenes_of
from tfsh.display.screen.text import picture, preformatted

# A page may hold outputs that were saved by another release, so data of another form needs another name.
_ELEMENT = "tfsh-player-v1"


def player(play: Play, width: int, when_still: str = "", *, is_live: bool = False) -> str:
    """Scenes differ little, so they pack to a tenth. In base64, no name in them can end an attribute or a script.

    A live one has a single scene, and asks its page for another when a box is to open.
    """
    scenes, opens = ([Scene(play, width)], {}) if is_live else scenes_of(play, width)
    data = json.dumps({**as_data(scenes, opens, width), "style": _source("player.css")}, separators=(",", ":"))
    packed = b64encode(gzip.compress(data.encode(), 6, mtime=0)).decode()
    first = scenes[0]
    still = picture(first.svg, "a graph of " + some_of([box.title for box in first.boxes], 8))
    inside = still + (when_still or preformatted([] if first.stops else first.key + first.how_to_open))
    return f'<{_ELEMENT} data-scenes="{packed}">{inside}</{_ELEMENT}><script>{_source("player.js")}</script>'


def _source(name: str) -> str:
    return files("tfsh.display.screen").joinpath(name).read_text(encoding="utf-8")
