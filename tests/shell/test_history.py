from tfsh.shell.history import LastingHistory

VERSION_1 = b'\n{"version": 1, "text": "a = 1"}\n{"version": 1, "text": "if a {\\n  print \\"\\u00e9\\"\\n}"}'


def entries(path):
    return list(LastingHistory(path).load_history_strings())


def test_a_file_of_version_1_is_read(tmp_path):
    (tmp_path / "h").write_bytes(VERSION_1)
    assert entries(tmp_path / "h") == ['if a {\n  print "é"\n}', "a = 1"]


def test_damage_costs_only_the_damaged_lines(tmp_path):
    (tmp_path / "h").write_bytes(b'\xff\x00\n[1]\n{"version": 1, "text": 5}\n' + b"[" * 9999 + VERSION_1[:-9])
    LastingHistory(tmp_path / "h").store_string("b = '\udcff'")
    assert entries(tmp_path / "h") == ["b = '\udcff'", "a = 1"]


def test_with_nowhere_to_write_history_lasts_for_the_session(tmp_path):
    (tmp_path / "home").touch()
    history = LastingHistory(tmp_path / "home" / "h")
    assert list(history.load_history_strings()) == []
    history.append_string("a = 1")
    assert history.get_strings() == ["a = 1"]


def test_a_long_file_keeps_its_newest_part(tmp_path):
    history = LastingHistory(tmp_path / "h")
    for number in range(30):
        history.store_string(f"{number} # {'x' * 90_000}")
    assert entries(tmp_path / "h")[0].startswith("29 ")
    assert (tmp_path / "h").stat().st_size <= 1 << 20
    assert entries(tmp_path / "h")[0].startswith("29 ")
