import pytest

from teranga.domain.phones import canonical_phone


@pytest.mark.parametrize(
    ("country", "expected", "spellings"),
    [
        ("SN", "+221771234567", ["77 123 45 67", "77.123.45.67", "221771234567", "(221) 77-123-45-67", "00221 771234567", "(+221) 771234567"]),
        ("CI", "+2250708091011", ["07 08 09 10 11", "08 09 10 11", "+22508091011", "22508091011", "708091011", "2250708091011"]),
        ("CI", "+2250544556677", ["44 55 66 77"]),
        ("CI", "+2250102030405", ["02030405", "2030405"]),
        ("BJ", "+2290197000001", ["97 00 00 01", "+22997000001", "01 97 00 00 01", "2290197000001"]),
        ("SN", "+33639984100", ["+33 6 39 98 41 00", "33639984100", "0033639984100"]),
        ("SN", "+2250708091011", ["22508091011"]),
        ("SN", None, ["", "client-42", "1234", "SN.1349120865"]),
    ],
)  # fmt: skip
def test_every_spelling_of_a_number_is_one_phone(country, expected, spellings):
    assert {typed: canonical_phone(typed, country) for typed in spellings} == dict.fromkeys(
        spellings, expected
    )


def test_numbers_that_differ_only_by_operator_stay_apart():
    assert canonical_phone("05 08 09 10 11", "CI") != canonical_phone("08 09 10 11", "CI")
