import pytest

from teranga.console.decisions import _edits


@pytest.mark.parametrize("stored", ["Cassé\nà la livraison", "Cassé\r\nà la livraison "])
def test_lines_that_she_left_alone_are_no_edit(stored):
    typed = {"reason": "Cassé\r\nà la livraison", "amount": "400"}
    assert _edits({"reason": stored, "amount": 500}, typed) == {"amount": 400}
