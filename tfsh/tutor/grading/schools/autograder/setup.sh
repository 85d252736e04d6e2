#!/usr/bin/env bash
# Gradescope runs this once, to build the image. The image's own Python is too old for tfsh, so uv brings another.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
[ -f "$source/requirements.txt" ] || source=/autograder/source
root="$(dirname "$source")"

python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --target "$root/uv" uv
"$root/uv/bin/uv" venv --python @PYTHON@ "$root/venv"
"$root/uv/bin/uv" pip install --compile-bytecode --python "$root/venv/bin/python" -r "$source/requirements.txt"
"$root/venv/bin/python" -m compileall -q "$source/tfsh" || true
PYTHONPATH="$source" "$root/venv/bin/python" -P -m tfsh --version
