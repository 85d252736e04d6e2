"""Tables that could mislead the reader: each gives its right value, or an error that names the way out."""

import csv
import io
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.errors import TfshError
from tfsh.formats.tables import reader

nan = np.nan
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def read(text, **options):
    """The table, and the names of the warnings and the texts of the notes."""
    said, data = [], text if isinstance(text, bytes) else text.encode()
    if "dtype" in options:
        options["dtype"] = np.dtype(options["dtype"])
    return reader.read_table(data, "t.csv", lambda found: said.append(found.name), note=said.append, **options), said


def pick(*columns, **options):
    return {"columns": list(columns), **options}


TEXT = {"dtype": "O"}


@pytest.mark.parametrize(
    ("text", "options", "want"),
    [
        # The decimal mark.
        ('tags,kg\n"1,2",1.125\n"3,4",2.375\n', pick("kg"), [[1.125], [2.375]]),
        ("a;b\n0,5;1,250\n", pick("b"), [[1.25]]),
        ("a;b\n0.5;1.250\n", pick("b"), [[1.25]]),
        ('a,b\n0.5,"1,250"\n', pick("b"), [[1250]]),
        ("a;b\n0,5;1.250\n", {}, [[0.5, 1250]]),
        ("a;b\n0,5;1.250\n", pick("b", decimal=","), [[1250]]),
        ('price\n"1,5"\n"2,5"\n', {}, [[1.5], [2.5]]),
        # Headers of numbers, and data that resembles them.
        ("0,1,2,label\n12,200,7,1\n3,0,9,0\n", {}, [[12, 200, 7, 1], [3, 0, 9, 0]]),
        ("id,2020\n1,2.5\n2,3.5\n", {}, [[1, 2.5], [2, 3.5]]),
        ("nm,400,410,420\n1,0.5,0.25,0.5\n2,1.5,2.5,1\n", pick(1), [[0.5], [1.5]]),
        ("1,2,3\n4.5,5.5,6.5\n", {}, [[1, 2, 3], [4.5, 5.5, 6.5]]),
        ("0,1,2\n3,4,5\n6,7,8\n", {}, [[0, 1, 2], [3, 4, 5], [6, 7, 8]]),
        ("0,1\n1,0\n1,1\n", {}, [[0, 1], [1, 0], [1, 1]]),
        ("2104,3\n1600,3\n", {}, [[2104, 3], [1600, 3]]),
        ("2019,1.5\n2020,2.5\n", {}, [[2019, 1.5], [2020, 2.5]]),
        ("Al,2000\nBo,3500\n", pick(1), [[2000], [3500]]),
        ("a,b,c\n0,1,2\n0.5,0.5,0.5\n", {}, [[0, 1, 2], [0.5, 0.5, 0.5]]),
        ("0,1,2\n0.5,1.5,2.5\n", {"header": False}, [[0, 1, 2], [0.5, 1.5, 2.5]]),
        ("Source,Bank,,\nland,code,2019,2020\nFR,33,1.5,2.5\nES,34,4.5,5\n", pick(2), [[1.5], [4.5]]),
        ("Source,Bank,,\nland,code,2019,2020\nFR,33,1.5,2.5\nES,34,4.5,5\n", pick(2, header=True), [[1.5], [4.5]]),
        ("Source,Bank\n\nland,code,2019,2020\nFR,FRA,1.5,2.5\nES,ESP,4.5,5\n", pick("2020"), [[2.5], [5]]),
        ("<DATE>,<OPEN>\n1,2\n", {}, [[1, 2]]),
        # A first row that is data.
        ("name,mark\nAl,absent\nBo,3\nCy,4\n", pick("name"), [["Al"], ["Bo"], ["Cy"]]),
        ("name,mark\nAl,absent\nBo,3\nCy,4\n", pick(0), [["Al"], ["Bo"], ["Cy"]]),
        ("a,b\nq,\nr,y\ns,5\nt,6\n", pick(0), [["q"], ["r"], ["s"], ["t"]]),
        ('"a\nA",b\nr,y\ns,5\nt,6\n', pick(0), [["r"], ["s"], ["t"]]),
        ("code\nA1\n3\n4\n", pick("code", **TEXT), [["A1"], ["3"], ["4"]]),
        ("<b>x</b>,1,<i>z</i>\n<b>y</b>,2,<i>z</i>\n", pick(1), [[1], [2]]),
        ("Al,\nBo,x\n", {"header": False}, [["Al", ""], ["Bo", "x"]]),
        ("#f00,red\n#0f0,green\n", pick(1, header=False), [["red"], ["green"]]),
        ("Title,\nname,city\nAl,Oslo\n", pick("city"), [["Oslo"]]),
        ("a\r\r\n1\r\r\n2\r\r\n", {}, [[1], [2]]),
        ("a\n\n1\n\n2\n\n3\n", {}, [[1], [2], [3]]),
        # Separators inside cells.
        ("id,tags\n1,10|20|30\n2,11|21\n3,12|22\n", pick(0), [[1], [2], [3]]),
        ("id,tags\n1,10;20;30\n2,11;21;31\n", pick(1), [["10;20;30"], ["11;21;31"]]),
        ("id\ttags\n1\t10,20,30\n2\t11,21,31\n", pick(0), [[1], [2]]),
        ("1\t10,20,30\n2\t11,21,31\n", pick(0), [[1], [2]]),
        ("id;tags\n1;10,20,30\n2;11,21,31\n", pick(0), [[1], [2]]),
        ('1,"10;20;30"\n2,"11;21;31"\n', pick(0), [[1], [2]]),
        ('n,said\n7,"a\n1;2;3\n4;5;6\n7;8;9"\n', TEXT, [["7", "a\n1;2;3\n4;5;6\n7;8;9"]]),
        ('n said\n7 "a\nb"\n', TEXT, [["7", "a\nb"]]),
        ("name,tags\nAl,a;b;c\nBo,d;e;f\n", pick("name"), [["Al"], ["Bo"]]),
        ("name;city, land\nAl;Oslo, NO\n", pick("name"), [["Al"]]),
        ("Price, EUR;n\n1,5;2\n2,5;3\n", {}, [[1.5, 2], [2.5, 3]]),
        ("Smith, J;12\nDoe, A;13\n", pick(1), [[12], [13]]),
        ("tags\n10;20\n11;21\n", pick("tags"), [["10;20"], ["11;21"]]),
        ("1,5 2,5\n3,5 4,5\n", {}, [[1.5, 2.5], [3.5, 4.5]]),
        ("a:b\n1:2\n", {"sep": ":"}, [[1, 2]]),
        ("n\n1,5\n2,5\n", {"sep": ","}, [[1, 5], [2, 5]]),
        ("a, b\nc, d\n", {"sep": "\n", "header": False}, [["a, b"], ["c, d"]]),
        ("面积,b\n1,2\n".encode("gbk"), pick("面积", encoding="gbk"), [[1]]),
        ("a,b\n0.999999999,16777216\n", {}, [[1, 16777216]]),
    ],
)
def test_read_right_without_a_word(text, options, want):
    table, said = read(text, **options)
    assert (table.tolist(), said) == (want, [])


@pytest.mark.parametrize(
    ("text", "options", "want", "words"),
    [
        ("2019,2020\n1.5,2\n3,4.5\n", {}, [[1.5, 2], [3, 4.5]], "header=false"),
        ("land,2019,2020\nFR,15,25\nES,7,9\n", pick(1), [[15], [7]], "header=false"),
        ("0,1,2\n0.5,1.5,2.5\n", {}, [[0.5, 1.5, 2.5]], "header=false"),
        (",0,1\n0,7,9\n1,8,3\n", pick(1, 2), [[7, 9], [8, 3]], "header=false"),
        ("0,1,2,3,4\n0,0,255,9,0\n", {}, [[0, 0, 255, 9, 0]], "header=false"),
        ("a,b\n1,2\n,\n3,4\n", {}, [[1, 2], [nan, nan], [3, 4]], "empty-cell"),
        ("a;b\n;\n3;4\n", {}, [[nan, nan], [3, 4]], "empty-cell"),
        ("a\tb\n1\t2\n\t\n3\t4\n", {}, [[1, 2], [nan, nan], [3, 4]], "empty-cell"),
        ("a\n1\n\n3\n\n", {}, [[1], [nan], [3]], "empty-cell"),
        ("a\n" + "1\n" * 300 + "\n3\n", {}, [[1]] * 300 + [[nan], [3]], "empty-cell"),
        ("a,b\n1,2\n,\n,\n", {}, [[1, 2]], "line 3 and 1 more"),
        ("t,v\n1700000001.5,1\n1700000002.5,2\n", {}, [[1700000001.5, 1], [1700000002.5, 2]], "float64"),
        ("t\n" + "1\n" * 300 + "16777217\n", {}, [[1]] * 300 + [[16777217]], "float64"),
        ("t;v\n16.777.217;1,5\n", {}, [[16777217, 1.5]], "float64"),
        ("a\n1e60\n", {}, [[1e60]], "float64"),
        ("t\n1700000001.5\n", {"dtype": "f4"}, [[1700000000]], "rounded-integer"),
        ("größe\n1\n".encode("cp1252"), pick("größe"), [[1]], "windows-1252"),
        ("面积\n1\n".encode("gbk"), {}, [[1]], "encoding="),
        ("名前、\n1\n".encode("shift_jis"), {}, [[1]], "iso-8859-1"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_read_right_with_one_remark(text, options, want, words):
    table, (remark,) = read(text, **options)
    assert table.shape == np.shape(want)
    np.testing.assert_array_equal(table.astype(float), want)
    assert words in remark


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("tags;kg\n1,2;1.234\n", pick("kg"), "decimal="),
        ("tags\tkg\n" + "1,2\t1.234\n" * 300, pick("kg"), "decimal="),
        ('tags,kg\n"1,2",1.234\n', {}, "decimal="),
        ('tags,n\n"1,2","1,234"\n', pick("n"), "decimal="),
        ("version;n\n1.2;1,234\n", pick("n"), "decimal="),
        ("1,2,oops\n3,4,5\n6,7,8\n", pick(0), "header="),
        ("id,7,3\n1,5,2\n2,6,1\n", pick(1), "header="),
        ("2019,2020\n1150,1325\n1410,1200\n", {}, "header="),
        ("0,1\n0.5,0.87\n", {}, "header="),
        ("Al,absent\nBo,3\nCy,absent\nDi,4\nEd,5\n", pick(0), "header="),
        ("2020-01-01,off\n2020-01-02,3\n2020-01-03,4\n", pick(1), "header="),
        ("name,1,2,3\nAl,1.5,3.5,7.5\nBo,5.5,6.5,9.5\n", pick(1), "header="),
        ("name\nApollo 11\nApollo 13\n", pick(0), "sep="),
        ("a,b\n1,\x1b[0m2\n", {}, "line 2 holds"),
        ("Al,-\nBo,3\nCy,4\n", pick(0), "header="),
        ("cat,lost\ncat,3\ncat,4\ndog,5\n", pick(1), "header="),
        ("a,b\n-,-\n1,2\n3,4\n", {}, "line 2"),
        ("Al,10;20\nBo,11;21\n", pick(0), "sep="),
        ("a;b,c\nd;e,f\n", TEXT, "sep="),
        ("id\n9007199254740993\n", {}, "dtype=i64"),
        ("größe\n1\n".encode("cp1252"), {"encoding": "utf-8"}, "not text in utf-8"),
        ("面积\n1\n".encode("gbk"), {"encoding": "ascii"}, "not text in ascii"),
        ("\n <html>\n<p>1,2\n3,4\n", TEXT, "web page"),
        ("Warning: slow\n<!DOCTYPE html>\n<p>a\n", TEXT, "web page"),
        ("<h1>Not Found</h1>\n<p>Sorry</p>\n", TEXT, "web page"),
        ("<table>\n<tr><td>1\n", TEXT, "web page"),
        ('<?xml version="1.0"?>\n<Error>\n', TEXT, "XML"),
        ('{\n"error": 404,\n"a": 1\n}\n', TEXT, "JSON"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", TEXT, "LFS"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refused_with_the_cause_or_the_way_out(text, options, words):
    with pytest.raises(TfshError) as caught:
        read(text, **options)
    assert words in caught.value.message + caught.value.help


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_very_long_cell_is_read(quote):
    limit, cell = csv.field_size_limit(), "x" * 200_000
    assert read(f"n,text\n1,{quote}{cell}{quote}\n", **pick("text"))[0].tolist() == [[cell]]
    assert csv.field_size_limit() == limit


def written(rows, separator, quoting=csv.QUOTE_MINIMAL):
    csv.writer(stream := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
    return stream.getvalue()


@quick
@given(
    st.lists(st.text('ab1,;|\t\n" ', max_size=9).map(str.strip), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_nothing_that_a_cell_holds_misleads(cells, separator, quoting):
    rows = [[str(7 * at), cell] for at, cell in enumerate(cells)]
    text = written([["id", "said"], *rows], separator, quoting)
    assert read(text, **TEXT)[0].tolist() == rows


@quick
@given(st.lists(st.integers(-(2**45), 2**45), min_size=1, max_size=5), st.sampled_from(["", ".5"]))
def test_no_whole_part_changes(numbers, fraction):
    table, _ = read("t\n" + "".join(f"{number}{fraction}\n" for number in numbers))
    assert [int(value) for value in table[:, 0]] == numbers


@settings(quick, max_examples=60)
@given(
    st.lists(st.sampled_from(["1", "2.125", "", "x", "1,5", '"3"', '"a,b"', '"', "16777217", "Total"]), max_size=4),
    st.sampled_from(",\t |"),
    st.sampled_from([[1], [2, 1, 1], [-1]]),
    st.sampled_from(["", "\n"]),
)
def test_the_quick_way_agrees_with_the_careful_way(last, separator, columns, end):
    rows = [["name", "a", "b"], *[["x", "1.125", "2"]] * 210, last]
    text = "".join(separator.join(row) + "\n" for row in rows) + end

    def outcome():
        try:
            table, said = read(text, columns=columns)
        except TfshError as error:
            return error.message
        return table.dtype, table.tobytes(), said

    with mock.patch.object(reader, "plain_numbers", return_value=None):
        careful = outcome()
    assert outcome() == careful


def test_a_text_column_does_not_bar_the_quick_way():
    with mock.patch.object(reader, "read_numbers", side_effect=AssertionError):
        assert read("name,a\n" + '"Doe, J",1.5\n' * 300, **pick("a"))[0].tolist() == [[1.5]] * 300


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([2.5], "i32"),
        ([nan], "i64"),
        ([300], "u8"),
        ([-1], "u8"),
        ([2.0**63], "i64"),
        (np.array([2**63], "u8"), "i64"),
        ([2], "bool"),
        (["0"], "bool"),
        (1e60, "f32"),
        ([70000], "f16"),
        (["abc"], '"U2"'),
    ],
)
@pytest.mark.parametrize("file", ["a.npy", "a.npz"])
def test_a_dtype_that_cannot_hold_an_array_is_refused(values, dtype, file, error_of, tmp_path):
    (np.save if file == "a.npy" else np.savez)(tmp_path / file, values)
    assert error_of(f'load("{file}", dtype={dtype})').name == "dtype-mismatch"


def test_an_array_that_fits_is_converted(run_tfs, stderr):
    assert (
        run_tfs('np.save("a", [0.0, 1.0]); print load("a.npy", dtype=u8), load("a.npy", dtype=bool)[1]')
        == "[0 1] True\n"
    )
    assert run_tfs('np.save("a", [0.1, np.inf]); print load("a.npy", dtype=f32)') == "[0.1 inf]\n"
    assert not stderr.getvalue()
    run_tfs('np.save("a", [16777217]); load("a.npy", dtype=f32)')
    assert stderr.getvalue().startswith("warning[rounded-integer]")


def test_load_takes_a_separator_and_an_encoding(run_tfs, stderr, tmp_path):
    (tmp_path / "t.csv").write_bytes("цена:b\n1:2\n".encode("cp1251"))
    assert run_tfs('print load("t.csv", "цена", sep=":", encoding="Windows-1251")') == "[1.]\n"
    assert run_tfs('print load("t.csv", sep=":", encoding="ISO-8859-1")') == "[[1. 2.]]\n"
    assert not stderr.getvalue()
    run_tfs('load("t.csv", sep=":")')
    assert stderr.getvalue().startswith("note: t.csv is not Unicode, and was read as windows-1252")


@pytest.mark.parametrize("option", ['sep=""', 'sep="::"', "sep=1", 'encoding="hex"', 'encoding="elvish"', "encoding=8"])
def test_a_bad_option_is_refused(option, error_of):
    assert error_of(f'load("t.csv", {option})').name == "bad-argument"


@pytest.mark.parametrize(
    ("text", "name", "options", "want"),
    [
        ("1,10;20;30\n2,11;21;31\n", "ambiguous-separator", {"sep": ";"}, [[1.1, 20, 30], [2.11, 21, 31]]),
        ("10;20;30,1\n11;21;31,0\n", "ambiguous-separator", {"sep": ","}, [[1], [0]]),
        ("name,0.5,1.0\na,3,4\nb,5,6\n", "unsure-row", {"header": True}, [[3, 4], [5, 6]]),
        ("net,0.5,1.0\na,3,4\nb,5,6\nc,7,8\n", "unsure-row", {"header": True}, [[3, 4], [5, 6], [7, 8]]),
    ],
)
def test_lists_in_cells_and_headers_of_settings_are_asked_about(text, name, options, want):
    columns = {} if options.get("sep") == ";" else pick(*range(1, len(want[0]) + 1))
    with pytest.raises(TfshError) as caught:
        read(text, **columns)
    assert caught.value.name == name
    assert f"{next(iter(options))}=" in caught.value.help
    assert np.allclose(read(text, **columns, **options)[0], want)


@pytest.mark.parametrize(
    "text", ["1,05;20;30\n2,11;21;31\n", "a;b;c\n1,1;2;3\n2,1;2;3\n", "ann,0.5,1.0\nbob,0.7,0.2\n"]
)
def test_their_look_alikes_are_read(text):
    assert len(read(text, **pick(1, 2))[0]) == 2


@quick
@given(
    st.lists(st.sampled_from(["a,b", ' "x, y",2', ",", "", "NA,1", '"p\nq",r', "7,z", "a", '"open,']), max_size=3),
    st.booleans(),
)
def test_the_quick_way_through_text_gives_what_the_careful_way_does(odd, at_end):
    rows = ["t,u", *["word,more"] * 200, *odd, *["last,row"] * (not at_end)]

    def outcome():
        try:
            return read("\n".join(rows) + "\n", **pick("t"))[0].tolist()
        except TfshError as error:
            return error.name

    with mock.patch.object(reader, "plain_texts", return_value=None):
        careful = outcome()
    assert outcome() == careful
