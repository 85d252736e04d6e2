"""The parser's tables are cached, and no state of the cache stops tfsh."""

from tfsh.lang.syntax import grammar


def test_a_damaged_cache_is_not_used(cache_folder, tmp_path):
    (cache,) = cache_folder.rglob("grammar-*")
    data = bytearray(cache.read_bytes())
    copy = tmp_path / "copy"
    copy.write_bytes(data)
    assert grammar._from_cache(str(copy)) is not None
    data[len(data) // 2] ^= 1
    for damaged in (data, data[:100], b""):
        copy.write_bytes(damaged)
        assert grammar._from_cache(str(copy)) is None


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    parser = grammar._build('program: "a"\nfield: "b"', str(tmp_path / "file" / "cache"))
    assert len(parser.terminals) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
