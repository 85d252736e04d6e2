"""What messages call a node that has no shell name."""

import pytest

IMPORTED = 'add(placeholder f32, 2.0, name="total")\nexport "g.pb"\nreset\nimport "g.pb"\n'


@pytest.mark.parametrize(
    ("program", "advice"),
    [
        ('a = add(1, 2, name="total")', "its shell name is `a`"),
        ('v = var 1.0 name="total"', "its shell name is `v`"),
        ('op = no_op(name="total")', "its shell name is `op`"),
        ('add(1, 2, name="total")', 'in quotes: "total:0"'),
        ('const 3 name="total"', 'in quotes: "total:0"'),
    ],
)
def test_a_node_name_used_as_a_shell_name(program, advice, error_of):
    assert error_of(program + "\nrun total").help.endswith(advice)


def test_an_imported_node_goes_by_its_own_name(error_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "cannot feed `total`" in error_of(IMPORTED + 'run "total:0" feed "total:0"="a"').message
