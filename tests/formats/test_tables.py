"""Tables as people save them: each is read right, or refused with its line and column."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.errors import TfshError
from tfsh.formats.tables import columns
from tfsh.formats.tables.reader import read_table

WANT = [[1.5, 2], [-3.25, 4000]]
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def read(text, **options):
    warnings = []
    if "dtype" in options:
        options["dtype"] = np.dtype(options["dtype"])
    table = read_table(text if isinstance(text, bytes) else text.encode(), "t.csv", warnings.append, **options)
    return table, [warning.name for warning in warnings]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n-3.25,4000",
        "a,b\r\n1.5,2\r\n-3.25,4000\r\n",
        "a,b\r1.5,2\r-3.25,4000\r",
        "a;b\n1,5;2\n-3,25;4000\n",
        "1,5;2\n−3,25;4.000\n",
        "1,5;2\n-3,25;4\xa0000\n",
        "a\tb\n1,5\t2\n-3,25\t4E3\n",
        "a|b\n1.5|2\n-3.25|4000\n",
        "  1.5   2\n-3.25 4000  \n",
        "# a b\n1.5 2\n-3.25 4000\n",
        'a,b\n"1,5","2"\n"-3,25","4000"\n',
        'a,b\n1.5,2\n-3.25,"4,000"\n',
        '"a, in\ncm", "b"\n1.5 , 2\n-3.25, +4000\n',
        "My results\n\na,b\n\n1.5,2\n\n-3.25,4000\n,\n\n",
        "My results,\n,\na,b\n1.5,2\n-3.25,4000\n",
        "My results\n1.5,2\n-3.25,4000\n",
        "Results, March, final\nMade 2024\n\na;b\n1,5;2\n-3,25;4000\n",
        "sep=;\na;b\n1,5;2\n-3,25;4000\n",
        "a,b,\n1.5,2,\n-3.25,4000,\n",
        "a,b\n1.5,2,\n-3.25,4000,\n",
        "a,b\n1.5,2\n-3.25,4000,\n",
        ",a,b\n,1.5,2\n,-3.25,4000\n",
        *("größe,€\n1.5,2\n-3.25,4000\n".encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
    ],
)
def test_one_table_saved_in_many_ways(text):
    table, warnings = read(text)
    assert (table.tolist(), table.dtype, warnings) == (WANT, np.float32, [])


@pytest.mark.parametrize(
    ("text", "options", "want"),
    [
        ("n,a,b\nx,1,2\ny,3,4\n", {"columns": ["b", 1]}, [[2, 1], [4, 3]]),
        ("n,a,b\nx,1,2\ny,3,4\n", {"columns": ["n"]}, [["x"], ["y"]]),
        ("x,1,2\ny,3,4\n", {"columns": [0]}, [["x"], ["y"]]),
        ("x,1,2\ny,3,4\n", {"columns": [-1]}, [[2], [4]]),
        ("größe,b\n1,2\n".encode("cp1252"), {"columns": ["größe"]}, [[1]]),
        ("Title,,\nn,a,b\nx,1,2\n", {"columns": ["a"]}, [[1]]),
        ("Year,2024\nn,a,b\nx,1,2\ny,3,4\n", {"columns": ["a"]}, [[1], [3]]),
        ("name,city\nAl,New York\n", {"columns": ["city"]}, [["New York"]]),
        ("land,2019,2020\nx,1.5,2\n", {"columns": ["2020"]}, [[2]]),
        ("7,8\n1,2\n", {"header": True}, [[1, 2]]),
        ("a,b\n1,2\n", {"header": False, "dtype": "O"}, [["a", "b"], ["1", "2"]]),
        ("id\n9007199254740993\n", {"dtype": "i8"}, [[9007199254740993]]),
        ("a,b\nTRUE,0\nfalse,1\n", {"dtype": "?", "header": True}, [[True, False], [False, True]]),
        ("a;b\n1,250;2\n", {"decimal": ","}, [[1.25, 2]]),
        ("a;b\n1,250;2\n", {"decimal": "."}, [[1250, 2]]),
        ("a;b\n1,250;0,500\n", {}, [[1.25, 0.5]]),
        ("price\n1,5\n2\n", {"decimal": ","}, [[1.5], [2]]),
        ("price\n1,200.5\n2\n", {"decimal": "."}, [[1200.5], [2]]),
        ("1,5\n2,5\n", {}, [[1, 5], [2, 5]]),
        ("1,a;b,2\n3,c;d,4\n", {"columns": [2]}, [[2], [4]]),
        ("a;b;1,5\nc;d;2,5\n", {"columns": [2]}, [[1.5], [2.5]]),
    ],
)
def test_options(text, options, want):
    table, warnings = read(text, **options)
    assert (table.tolist(), warnings) == (want, [])


@pytest.mark.parametrize(
    ("text", "options", "name", "place"),
    [
        ("a,n\n1,x\n2,y\n", {}, "text-among-numbers", "line 2, column 1 ('n')"),
        ("a,b\n1,2\n3,4x\n5,6\n", {"columns": ["b"]}, "text-among-numbers", "line 3, column 1"),
        ("a,b\n1,oops\n3,4\n5,6\n", {}, "text-among-numbers", "line 2, column 1"),
        ("a,b\n1,1_000\n3,4\n", {}, "text-among-numbers", "line 2, column 1"),
        ("a,b\n1,2\n\n3\n5,6\n", {}, "ragged-table", "line 4, column 1"),
        ("a,b\n1,2\n3,4,5\n", {}, "ragged-table", "line 3, column 2"),
        ("a,b,c\n1,2,3\n4,5\n", {}, "ragged-table", "line 3, column 2"),
        ("1\n2,3\n4,5,\n6,7\n", {}, "ragged-table", "line 1, column 1"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", {}, "ragged-table", "line"),
        ("a;b\n1,234;2\n", {}, "ambiguous-number", "line 2, column 0"),
        ("a;b\n1;2.345\n", {}, "ambiguous-number", "line 2, column 1"),
        ("a;b\n1,5;2\n2.5;2\n", {}, "ambiguous-number", "line 3, column 0"),
        ("price\n1,5\n2,5\n", {}, "ambiguous-number", "line 2, column 0"),
        ("a,b\n1,2.5\n", {"dtype": "i4"}, "dtype-mismatch", "line 2, column 1"),
        ("a,b\n1,300\n", {"dtype": "u1"}, "dtype-mismatch", "line 2, column 1"),
        ("a,b\n1,1e60\n", {"dtype": "f4"}, "dtype-mismatch", "line 2, column 1"),
        ("a,b\n1,\n2,3\n", {"dtype": "i4"}, "empty-cell", "line 2, column 1"),
        ('a,b\n1,"2\n3,4\n', {}, "bad-file", "line 2"),
        ("a,b\n1,2\n", {"columns": ["c"]}, "no-such-column", "'c'"),
        ("a,a\n1,2\n", {"columns": ["a"]}, "no-such-column", "several"),
        ("a,b\n1,2\n", {"columns": [2]}, "index-out-of-range", "column 2"),
        ("a,b\n", {}, "bad-file", "no rows"),
        ("\n\n", {}, "bad-file", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0", {}, "bad-file", "not text"),
    ],
)
def test_doubt_is_an_error_that_names_the_place(text, options, name, place):
    with pytest.raises(TfshError) as caught:
        read(text, **options)
    assert caught.value.name == name
    assert place in caught.value.message
    assert caught.value.help


@pytest.mark.parametrize(
    ("text", "want", "warning"),
    [
        ("a,b\n1,\nNA,4\n", [[1, np.nan], [np.nan, 4]], "empty-cell"),
        ('a\n1\n""\n2\n', [[1], [np.nan], [2]], "empty-cell"),
        ("a,b\ncm,kg\n1,2\n3,4\n", [[1, 2], [3, 4]], "unsure-row"),
        ("0,1\n1.5,2\n", [[0, 1], [1.5, 2]], "unsure-row"),
    ],
)
def test_lesser_doubt_is_a_warning(text, want, warning):
    table, warnings = read(text)
    np.testing.assert_array_equal(table, want)
    assert warnings == [warning]


def test_a_row_of_totals_is_pointed_out():
    assert read("n,a\nx,1\ny,2\nTotal,3\n", columns=["a"])[1] == ["unsure-row"]


def test_a_long_table_is_read_and_checked_to_its_end():
    text = "Title\na,b\n" + "".join(f"{n},{n / 4}\n" for n in range(1000))
    assert read(text, columns=["b"])[0].tolist() == [[n / 4] for n in range(1000)]
    assert read(text + "1,\n")[1] == ["empty-cell"]
    with pytest.raises(TfshError, match="line 1003, column 1"):
        read(text + "1,1e600\n")


@quick
@given(
    st.integers(2, 4).flatmap(
        lambda width: st.lists(st.lists(st.integers(-9999, 9999), min_size=width, max_size=width), min_size=1)
    ),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,"]),
    st.sampled_from(["", "header", "title"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_what_a_spreadsheet_writes_comes_back(quarters, marks, top, quoting, encoding):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=marks[0], quoting=quoting)
    if top == "title":
        writer.writerows([["Mesures d'été"], []])
    if top:
        writer.writerow(f"größe {n}" for n in range(len(quarters[0])))
    writer.writerows([str(n / 4).replace(".", marks[1]) for n in row] for row in quarters)
    assert read(stream.getvalue().encode(encoding))[0].tolist() == (np.array(quarters) / 4).tolist()


@quick
@given(st.text('019,,;\t. \n\n"-ea#?', max_size=40), st.sampled_from([None, True, False]), st.sampled_from("fiO?"))
def test_any_text_gives_a_matrix_or_an_error_with_help(text, header, dtype):
    try:
        assert read(text, header=header, dtype=dtype)[0].ndim == 2
    except TfshError as error:
        assert error.help


@quick
@given(
    st.lists(
        st.from_regex(r"[-−]?[019]{0,4}([., ][019]{1,3}){0,2}(e[019]{1,3})?", fullmatch=True), min_size=2, max_size=4
    ),
    st.sampled_from([None, "f2", "f4", "i4", "u1"]),
    st.sampled_from([None, ".", ","]),
)
def test_a_column_is_read_at_once_as_it_is_cell_by_cell(column, dtype, decimal):
    def outcome():
        try:
            table, *said = read("a;b\n1;1\n" + "".join(f"1;{cell}\n" for cell in column), dtype=dtype, decimal=decimal)
        except TfshError as error:
            return error.message
        return repr(table.tolist()), table.dtype, said

    at_once = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "forms_of", list)
        patch.setattr(columns, "_all_at_once", lambda *given: None)
        assert outcome() == at_once
