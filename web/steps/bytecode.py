"""Compiles each module of in.zip, to bytecode that Python takes without a look at the source."""

import importlib.util
import marshal
import zipfile

UNCHECKED = (1).to_bytes(4, "little")

with zipfile.ZipFile("in.zip") as given, zipfile.ZipFile("out/out.zip", "w") as made:
    for path in given.namelist():
        source = given.read(path)
        code = compile(source, f"/{path}", "exec", dont_inherit=True)
        header = importlib.util.MAGIC_NUMBER + UNCHECKED + importlib.util.source_hash(source)
        made.writestr(path, header + marshal.dumps(code))
