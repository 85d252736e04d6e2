import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.errors import DataLossError
from tfsh.formats.records import checksum, read_records, record
from tfsh.graph import messages

quickly = settings(max_examples=60, derandomize=True, deadline=None, database=None)
records = st.lists(st.binary(max_size=20), min_size=1, max_size=4)


def read(data):
    return read_records(io.BytesIO(data), "f")


def test_the_checksum_is_crc32c():
    assert messages.crc32c(b"123456789") == messages.crc32c(b"6789", messages.crc32c(b"12345")) == 0xE3069283


@quickly
@given(records)
def test_records_come_back(written):
    assert list(read(b"".join(map(record, written)))) == written


@quickly
@given(records, st.integers(0, 999), st.integers(1, 255))
def test_any_altered_byte_is_noticed(written, at, change):
    data = bytearray(b"".join(map(record, written)))
    data[at % len(data)] ^= change
    with pytest.raises(DataLossError):
        list(read(data))


def test_the_records_before_a_cut_are_given():
    for cut in range(1, len(record(b"two"))):
        stream = read(record(b"one") + record(b"two")[:cut])
        assert next(stream) == b"one"
        with pytest.raises(DataLossError, match="record 2 of f"):
            next(stream)


def test_a_huge_length_takes_no_memory():
    length = (2**62).to_bytes(8, "little")
    with pytest.raises(DataLossError):
        list(read(length + checksum(length) + b"little"))


def test_an_example_has_tensorflows_bytes():
    feature = messages.Feature(int64_list=messages.Int64List(value=[1, 2]))
    example = messages.Example(features=messages.Features(feature={"a": feature}))
    assert example.SerializeToString().hex() == "0a0d0a0b0a016112061a040a020102"
