"""A pack is many files as one, in the form that is quickest to open in a browser (web/src/engine/packs.ts).

Inside gzip, it has one line of JSON, a list of [path, size], and then the files' bytes in that order.
"""

from __future__ import annotations

import gzip
import hashlib
import json
from collections.abc import Mapping

Files = Mapping[str, bytes]


def pack(files: Files) -> bytes:
    paths = sorted(files)
    index = json.dumps([[path, len(files[path])] for path in paths]).encode()
    return squeeze(b"".join([index, b"\n", *(files[path] for path in paths)]))


def squeeze(data: bytes) -> bytes:
    """With no date in it, so that the same files give the same pack, which a browser need not fetch again."""
    return gzip.compress(data, compresslevel=6, mtime=0)


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:16]
