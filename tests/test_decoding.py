"""Bytes become text by a byte-order mark or a list of encodings, and by nothing else."""

import subprocess
import sys

import bs4.dammit
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.decoding import decode

TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), min_size=1)


@settings(derandomize=True, deadline=None, database=None)
@given(TEXTS, st.sampled_from(["utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"]))
def test_a_byte_order_mark_names_the_encoding(text, encoding):
    assert decode(("\ufeff" + text).encode(encoding)) == (text, encoding)


@settings(derandomize=True, deadline=None, database=None)
@given(TEXTS, st.sampled_from(["utf-8", "utf-8-sig"]))
def test_the_quick_way_agrees_with_the_library(text, encoding):
    found = bs4.dammit.UnicodeDammit(text.encode(encoding), user_encodings=["utf-8"])
    assert decode(text.encode(encoding)) == (found.unicode_markup, found.original_encoding)


def test_the_first_encoding_that_fits_is_taken():
    assert decode("é€".encode("cp1252"), ["utf-8", "windows-1252", "cp1251"]) == ("é€", "windows-1252")


@pytest.mark.parametrize("start", [b"", b'<?xml version="1.0" encoding="gbk"?>'])
def test_nothing_is_guessed(start, monkeypatch, caplog):
    monkeypatch.setattr(bs4.dammit, "_chardet_dammit", lambda data: "gbk")
    assert decode(start + "面积".encode("gbk")).encoding is None
    assert not caplog.records


def test_a_script_in_utf8_starts_without_the_library(tmp_path):
    (tmp_path / "a.tfs").write_text('print "é"', encoding="utf-8-sig")
    command = [sys.executable, "-X", "importtime", "-m", "tfsh", str(tmp_path / "a.tfs")]
    imports = subprocess.run(command, capture_output=True, check=True).stderr
    assert b"tfsh.decoding" in imports and b"bs4" not in imports


def test_a_piped_statement_that_is_not_text_is_refused_whole():
    typed = b'for i in [1] {\nprint "caf\xe9"\nprint 111\n}\nprint 222\n'
    done = subprocess.run([sys.executable, "-m", "tfsh", "learn"], input=typed, capture_output=True)
    assert b"111" not in done.stdout and b"222" in done.stdout and b"not text in UTF-8" in done.stderr
