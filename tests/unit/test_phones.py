import pytest

from teranga.adapters.base import phone_of
from teranga.domain.messages import Address
from teranga.domain.phones import canonical_phone


@pytest.mark.parametrize(
    ("country", "expected", "spellings"),
    [
        ("SN", "+221771234567", ["77 123 45 67", "77.123.45.67", "221771234567", "(221) 77-123-45-67", "00221 771234567", "(+221) 771234567"]),
        ("CI", "+2250708091011", ["07 08 09 10 11", "08 09 10 11", "+22508091011", "22508091011", "708091011", "2250708091011"]),
        ("SN", "+221771234567", ["\u202a+221 77 123 45 67\u202c", "\u200e77\u200b1234567", "\ufeff 77\u2011123\u201145\u201167", "\u2066+221771234567\u2069"]),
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


@pytest.mark.parametrize(
    ("country", "customer", "phone"),
    [
        ("SN", "221771234567", "+221771234567"),
        ("SN", "+221 77 123 45 67", "+221771234567"),
        ("SN", "22508091011", "+2250708091011"),
        ("SN", "771234567", None),
        ("CI", "0708091011", None),
        ("CI", "08091011", None),
        ("BJ", "97000001", None),
    ],
)
def test_an_api_customer_is_a_phone_only_as_a_whole_number(country, customer, phone):
    assert phone_of(Address("api", customer), {}, country) == phone
